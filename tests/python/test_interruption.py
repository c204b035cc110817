"""Neither an exception in a user's function nor Ctrl-C may end in a verdict."""

import signal
import subprocess
import sys
import time

import pytest

import attest

JOBS = {
    "check": lambda claim, folder: attest.check(claim, threads=4, count=True),
    "precision": lambda claim, folder: attest.precision(claim),
    "table": lambda claim, folder: attest.table(lambda N: claim, N=[1, 2]),
    "tune": lambda claim, folder: attest.tune(lambda c: claim),
    "save": lambda claim, folder: attest.save(claim, folder / "m.json"),
    "evaluate": lambda claim, folder: attest.evaluate(claim, [1, 1, 1]),
    "coq": lambda claim, folder: attest.prove(claim, folder),
}


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("kind", [ZeroDivisionError, attest.LimitError, KeyboardInterrupt])
@pytest.mark.parametrize("place", ["rule", "promise"])
def test_an_exception_reaches_the_user(mean_of_bits, tmp_path, job, kind, place):
    error = kind("on the last input")

    def fail_in(here, x):
        if here == place and x == (1, 1, 1):
            raise error
        return True

    claim = mean_of_bits(
        lambda x: fail_in("rule", x) and sum(x) > 1, at=1, promise=lambda x: fail_in("promise", x)
    )
    with pytest.raises(kind) as caught:
        JOBS[job](claim, tmp_path)
    assert caught.value is error
    assert not (tmp_path / "m.json").exists()


LONG_JOB = """
import attest
big = attest.build("match2", N=13, M=7)
slow = attest.Claim(
    attest.Model(2, [[0], [0]], [attest.Attention(attest.Head([[0]], [[0]], [[0]], causal=True))]),
    attest.Task(3000, lambda x: [0] * 3000),
)
print("started", flush=True)
try:
    print({})
except KeyboardInterrupt:
    print("interrupted", attest.check(big, frac=9).verdict)
"""


@pytest.mark.parametrize(
    "job",
    [
        "attest.check(big, frac=9, method='enumerate', max_steps=1e16)",
        "attest.table('match2', N=[13, 14], M=7, formats=9, method='enumerate', max_steps=1e16)",
        "attest.tune('match2', N=30, M=200, max_bits=30)",
        "attest.evaluate(slow, [1] * 3000)",
        pytest.param("attest.prove(attest.build('match3', N=9, M=9), 'proof', frac=12)", id="coq"),
    ],
)
def test_ctrl_c_ends_a_long_job(job, tmp_path):
    command = [sys.executable, "-c", LONG_JOB.format(job)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as child:
        try:
            assert child.stdout.readline() == "started\n"
            time.sleep(1)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "interrupted certified\n"
        finally:
            child.kill()
