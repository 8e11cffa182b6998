"""The npm packages and their launcher, with a shell for the binary."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import tomllib
from registry import CHECKOUT, pack, serving, this_platform

LAUNCHER = "node_modules/.bin/optotype"


@pytest.fixture(scope="module")
def tarballs(tmp_path_factory):
    return pack(tmp_path_factory.mktemp("tarballs"), shutil.which("sh"))


@pytest.fixture
def install(tarballs, monkeypatch):
    with serving(tarballs, monkeypatch):
        yield lambda *flags: subprocess.run(["npm", "install", "--prefix", ".", "optotype", *flags], check=True)


def refusal(pretence=""):
    """What the launcher says when it cannot run. `pretence` is JavaScript that runs before it."""
    Path("pretence.cjs").write_text(pretence)
    ran = subprocess.run(["node", "--require", "./pretence.cjs", LAUNCHER], capture_output=True, text=True, check=False)
    assert (ran.returncode, ran.stdout) == (2, "")
    return ran.stderr


def test_npm_chooses_this_platforms_package_which_has_cargos_version_and_every_licence(install):
    install()
    [package] = Path("node_modules/@optotype").iterdir()
    assert package.name == this_platform()
    licences = {"LICENSE", "Inter-LICENSE.txt", "NotoSansCJK-LICENSE.txt", "Roboto-LICENSE.txt"}
    assert {file.name for file in package.iterdir()} == {"optotype", "package.json", *licences}

    version = tomllib.loads((CHECKOUT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
    for folder in [package, Path("node_modules/optotype")]:
        manifest = json.loads((folder / "package.json").read_text())
        assert manifest["version"] == version
        assert "scripts" not in manifest


def test_arguments_streams_and_the_way_that_the_binary_ended_pass_through(install):
    install()
    words = [LAUNCHER, "-c", 'cat; printf "[%s]" "$@" >&2; exit 3', "sh", "a b", "", "--help", "$HOME"]
    ran = subprocess.run(words, input=b"\xff\0\r\n", capture_output=True, check=False)
    assert (ran.returncode, ran.stdout, ran.stderr) == (3, b"\xff\0\r\n", b"[a b][][--help][$HOME]")

    assert subprocess.call([LAUNCHER, "-c", "kill -TERM $$"]) == -signal.SIGTERM
    assert subprocess.call([LAUNCHER, "-c", "kill -PIPE $$"]) == 128 + signal.SIGPIPE


def test_a_signal_reaches_the_binary_and_the_launcher_waits_for_it_to_tidy_up(install):
    install()
    for name in ["INT", "TERM", "HUP", "QUIT"]:
        script = f"trap 'sleep 0.1; exit 7' {name}; echo ready; read line"
        with subprocess.Popen([LAUNCHER, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launcher:
            assert launcher.stdout.readline() == b"ready\n"
            launcher.send_signal(signal.Signals[f"SIG{name}"])
            assert launcher.wait(timeout=30) == 7


def test_an_omitted_binary_is_named_and_the_fix_works(install):
    install("--omit=optional")
    message = refusal()
    assert f"@optotype/{this_platform()}" in message
    assert "`--include=optional`" in message
    install("--omit=optional", "--include=optional")
    assert subprocess.call([LAUNCHER, "-c", "exit 0"]) == 0


def test_a_platform_with_no_binary_is_told_to_build_one(install):
    install("--os=linux", "--cpu=arm64", "--libc=musl")
    assert list(Path("node_modules").glob("@optotype/*")) == []
    on_linux = "Object.defineProperty(process, 'platform', { value: 'linux' });"
    on_cpu = "Object.defineProperty(process, 'arch', {{ value: '{}' }});"
    with_musl = "process.report.getReport = () => ({ header: {} });"
    for pretence, cause in [
        (on_cpu.format("riscv64"), "no optotype binary for linux-riscv64, only for linux-arm64, win32-x64"),
        (on_cpu.format("arm64") + with_musl, "needs glibc"),
    ]:
        message = refusal(on_linux + pretence)
        assert cause in message
        assert "cargo install" in message


def test_a_binary_that_cannot_start_is_named(install):
    install()
    binary = Path(f"node_modules/@optotype/{this_platform()}/optotype").resolve()
    binary.chmod(0o644)
    assert f"{binary} could not be started" in refusal()


def test_the_tarballs_install_with_no_registry(tarballs):
    ours = [*tarballs.glob("optotype-[0-9]*.tgz"), *tarballs.glob(f"optotype-{this_platform()}-*.tgz")]
    subprocess.run(["npm", "install", "--prefix", ".", "--offline", *ours], check=True)
    assert subprocess.call(["npx", "optotype", "-c", "exit 5"]) == 5
