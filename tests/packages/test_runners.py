"""The real program under `npx` and `uvx`. `.ci/acceptance` gives these tests `--binary` or `--wheel`."""

import json
import os
import re
import select
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from registry import CHECKOUT, pack, serving

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


@pytest.fixture(scope="module")
def tarballs(request, tmp_path_factory):
    return pack(tmp_path_factory.mktemp("tarballs"), CHECKOUT / request.config.option.binary)


@pytest.fixture
def npx(tarballs, monkeypatch):
    with serving(tarballs, monkeypatch):
        yield ["npx", "--yes", "optotype"]


@pytest.fixture
def uvx(request):
    wheel = CHECKOUT / request.config.option.wheel
    return [str(CHECKOUT / "target/tools/uv/bin/uvx"), "--from", str(wheel), "optotype"]


@pytest.fixture(params=["npx", "uvx"])
def optotype(request):
    """The words that start it."""
    return request.getfixturevalue(request.param)


def printed_by(words, **options):
    return subprocess.check_output(words, text=True, timeout=900, **options)


def test_it_calibrates_the_embedded_model(optotype):
    flags = ["--charts", "1", "--max-edge", "512"]
    Path("result.json").write_text(printed_by([*optotype, "--json", "calibrate", *flags]))
    subprocess.run([sys.executable, CHECKOUT / ".ci/check_calibration.py", "result.json", *flags], check=True)


def test_the_official_sdk_takes_the_exam_over_mcp(optotype):
    # The SDK starts a server with hardly any of our variables, and these keep the runner from public registries.
    settings = [f"{name}={value}" for name, value in os.environ.items() if name.startswith(("npm_config_", "UV_"))]
    command = Path("runner").resolve()
    command.write_text(f'#!/bin/sh\nexec env {shlex.join([*settings, *optotype])} "$@"\n')
    command.chmod(0o755)
    result = printed_by([sys.executable, "-B", CHECKOUT / "tests/clients/exam.py", command, "stdio", "auto"])
    assert "Use max edge 1024 for a 1920x1080 screenshot" in result


@pytest.mark.parametrize("ending", ["closing stdin", "SIGTERM"])
def test_the_server_ends_when_its_client_ends_it(optotype, ending):
    with subprocess.Popen([*optotype, "exam", "mcp"], **PIPES) as server:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1
        if ending == "SIGTERM":
            server.terminate()
        else:
            server.stdin.close()
        # The pipe ends only when every process that holds it has.
        assert select.select([server.stdout], [], [], 10)[0], "the server is still running"
        assert server.stdout.read() == ""


def test_a_command_that_it_is_given_finds_the_users_own_python(optotype, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    # Of the Pythons here, only this one has the MCP SDK.
    agent = ["python", "-c", "import mcp, sys; open('given', 'w').write(sys.argv[1])", "{url}"]
    subprocess.run([*optotype, "listen", "--", *agent], check=False, timeout=120)
    assert Path("given").read_text().startswith("http://127.0.0.1:")


def test_the_commands_that_init_prints_run(optotype):
    dry_run = json.loads(printed_by([*optotype, "--json", "experiment", "init"]))["next"][0]
    assert "Nothing was sent" in printed_by(dry_run, shell=True)


def test_once_it_is_installed_for_good_its_commands_use_its_name(optotype, monkeypatch):
    printed = json.loads(printed_by([*optotype, "--json", "experiment", "init"]))["next"][0]
    program = Path(shlex.split(printed)[0])
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    assert "\n  optotype experiment run " in printed_by(["optotype", "experiment", "init", "another.toml"])


def test_the_next_step_runs_and_its_invitation_works_in_another_folder(optotype, tmp_path):
    next_step = printed_by([*optotype, "calibrate", "--model", "none"]).splitlines()[-1]
    with subprocess.Popen(f"exec {next_step}", shell=True, **PIPES) as run:
        try:
            invitation = next(line for line in run.stderr if "You are taking an eye exam" in line)
            ask, answer = re.findall(r"`([^`]* exam [^`]*)`", invitation)
            question = json.loads(printed_by(f"{ask} --json", shell=True, cwd=tmp_path))
            answer = answer.replace("ID TEXT", f"{question['id']} '?'")
            assert "Answered" in printed_by(answer, shell=True, cwd=tmp_path)
        finally:
            run.terminate()
