"""Each way to install, as docs/install.md shows it, and then used with the checkout gone."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest
from manual import ROOT, runs, shown

PAGE = "docs/install.md"
PROJECT = shown(PAGE, "cmake_minimum_required")
BUILD_PROJECT = shown(PAGE, "cmake -B build -DCMAKE_PREFIX_PATH")

needs_apt = pytest.mark.skipif(not shutil.which("apt"), reason="it is not Debian or Ubuntu")


@contextmanager
def moved_away(checkout):
    elsewhere = checkout.rename(checkout.with_name("elsewhere"))
    try:
        yield
    finally:
        elsewhere.rename(checkout)


@pytest.fixture
def shell(shell):
    shell.stand_in("sudo", 'exec "$@" --simulate')  # apt resolves everything, and changes nothing
    return shell


def expect_working_program(shell, program):
    assert shell(f"{program} check match2 --frac 7").startswith("CERTIFIED")
    assert shell(f"{program} check match2 --frac 6", code=1).startswith("REFUTED")
    assert "accepted by Coq" in shell(f"{program} prove match2 N=2 M=3 --out proof")


def expect_working_project(shell, cmake_lists):
    project = shell.home / "project"
    project.mkdir(exist_ok=True)
    shutil.copy(ROOT / "examples/majority.cpp", project)
    (project / "CMakeLists.txt").write_text(cmake_lists)
    assert "N=101: least 2 bits, stable 9 bits" in shell(BUILD_PROJECT, project)
    return project


@needs_apt
@runs(PAGE, "sudo apt install g++")
def test_the_listed_packages_are_those_that_the_scripts_install(commands, shell):
    shell(commands)
    listing = 'source scripts/common.sh; need_packages() { echo "$@"; }; need_build_packages'
    assert shell(listing, ROOT).split() == commands.replace("\\", "").split()[3:]


def test_a_package_that_apt_lacks_is_named(shell):
    shell.stand_in("sudo", 'exec "$@"')
    shell.stand_in("dpkg-query", "exit 1")
    shell.stand_in("apt-get", 'echo "$1" >>~/asked')
    shell.stand_in("apt-cache", '[[ $2 != libcoq-interval ]] && echo "Package: $2"')
    shell.stand_in("coqc", "echo ~/coq")
    said = shell("scripts/test 2>&1", ROOT, code=2)
    assert "no package libcoq-interval," in said and "Ubuntu 24.04" in said
    assert (shell.home / "asked").read_text() == "update\n"

    shell("mkdir -p coq/user-contrib/{Interval,Flocq}")
    assert shell("source scripts/common.sh; need_coq_packages 2>&1", ROOT) == ""


def test_the_scripts_need_no_nproc(shell):
    shell.stand_in("nproc", "exit 127")
    assert int(shell("source scripts/common.sh; echo $cores", ROOT)) == os.cpu_count()


@pytest.fixture
def built(checkout):
    """The real build folder. Installing and packing overwrite its record of what was installed."""
    folder = (checkout / "build/attest").resolve().parent
    record, aside = folder / "install_manifest.txt", folder / f"install_manifest.{os.getpid()}"
    if record.exists():
        record.rename(aside)
    yield folder
    record.unlink(missing_ok=True)
    if aside.exists():
        aside.rename(record)


@runs(PAGE, "cmake --install")
def test_an_install_serves_cmake_and_coq(commands, shell, checkout, built):
    shell(commands, checkout)
    sources = [built, (checkout / "examples").resolve().parent]
    for installed in (shell.home / ".local").rglob("*.cmake"):
        assert not any(f"{each}/" in installed.read_text() for each in sources)
    with moved_away(checkout):
        expect_working_program(shell, ".local/bin/attest")
        expect_working_project(shell, PROJECT)


@needs_apt
@pytest.mark.usefixtures("built")
@runs(PAGE, "cpack")
def test_the_debian_package_serves_coq(commands, shell, checkout):
    shell(commands, checkout)
    assert "libmpfi0" in shell("dpkg-deb --field build/attest_*.deb Depends", checkout)
    shell("dpkg-deb --extract build/attest_*.deb ~/unpacked", checkout)
    assert list(shell.home.glob("unpacked/usr/lib/**/attestConfig.cmake"))
    with moved_away(checkout):
        expect_working_program(shell, "unpacked/usr/bin/attest")


@pytest.mark.slow
@runs(PAGE, "include(FetchContent)")
def test_fetch_content(commands, shell, clone):
    shell.variables["CXXFLAGS"] = "-ffast-math"  # which must not reach the kernel
    fetching = commands.replace("/path/to/attest", str(clone))
    project = expect_working_project(shell, re.sub(r"find_package.*\n", fetching, PROJECT))
    with moved_away(clone):
        shutil.rmtree(project / "build/_deps")
        assert "N=100: least 2 bits, stable 8 bits" in shell("build/majority", project)


@pytest.mark.slow
@runs(PAGE, "python3 -m venv")
def test_pip(commands, shell, clone):
    shell(commands.replace("/path/to/attest", str(clone)))
    shutil.copy(ROOT / "examples/induction_head.py", shell.home)
    with moved_away(clone):
        expect_working_program(shell, "env/bin/attest")
        assert shell("env/bin/python induction_head.py").count("& proved") == 8
        proving = 'import attest; print(attest.prove(attest.build("match2"), "proof").verdict)'
        assert shell(f"env/bin/python -c '{proving}'") == "certified\n"
