"""Running out of memory is an exit code or an exception, wherever it happens."""

import resource
import subprocess

import pytest

MEBIBYTES = [100, 125, 150, 175, 200]

HUNGRY = """
import attest, resource, sys
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (int(sys.argv[1]) << 20), -1))
for attempt in range(2):
    try:
        attest.check(attest.build("match2", N=1000000, M=100000), frac=4096)
    except MemoryError:
        print("out of memory")
print(attest.check(attest.build("match2"), frac=7).verdict)
"""


@pytest.mark.parametrize("mebibytes", MEBIBYTES)
def test_the_program_ends_undecided(mebibytes):
    done = subprocess.run(
        "attest check match2 N=1000000 M=100000 --frac 4096".split(),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20, -1)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 3 and "out of memory" in done.stderr


@pytest.mark.parametrize("mebibytes", [30, 70, 130])
def test_python_gets_an_exception_and_goes_on(run_python, mebibytes):
    done = run_python("-c", HUNGRY, mebibytes)
    assert done.stdout == "out of memory\n" * 2 + "certified\n", done.stderr


def test_a_job_does_without_threads_that_it_cannot_start():
    done = subprocess.run(
        "attest check match2 N=7 M=7 --frac 7 --method enumerate --threads 200".split(),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (400 << 20, -1)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 or (done.returncode == 3 and "out of memory" in done.stderr)
