"""Both packages on Windows. Run it with the wheel installed, from a folder that has the npm package."""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

LAUNCHER = Path("node_modules/optotype/launcher.cjs").resolve()
EXAM = Path(__file__).parents[1] / "clients/exam.py"
DAEMON = """
const fs = require("fs");
setInterval(() => fs.existsSync("dismissed") && process.exit(), 100);
setTimeout(() => process.exit(fs.writeFileSync("gave up", "")), 60_000);
fs.writeFileSync("started", "");
"""
LEAVE_A_DAEMON = """
const fs = require("fs");
require("child_process").spawn(process.execPath, ["daemon.js"], { detached: true, stdio: "ignore" }).unref();
while (!fs.existsSync("started"));
fs.copyFileSync(process.argv[2], process.argv[3]);
"""


@pytest.fixture(params=["npm", "wheel"])
def optotype(request):
    if request.param == "wheel":
        return Path(sysconfig.get_path("scripts")) / "optotype.exe"
    # Wine's cmd cannot run the batch file that npm writes for a command.
    script = Path("optotype.cmd").resolve()
    script.write_text(f'@node "{LAUNCHER}" %*\n')
    return script


def test_the_official_sdk_takes_the_exam_over_mcp(optotype):
    result = subprocess.check_output([sys.executable, "-B", EXAM, optotype, "stdio", "auto"], text=True)
    assert "Use max edge 1024 for a 1920x1080 screenshot" in result


def test_its_output_ends_while_a_commands_daemon_lives_on(optotype):
    Path("daemon.js").write_text(DAEMON)
    Path("tool.js").write_text(LEAVE_A_DAEMON)
    flags = ["--model", "none", "--charts", "1", "--screen", "wxga", "--max-edge", "1280"]
    printed = subprocess.check_output([optotype, "--json", "calibrate", *flags, "--through", "node tool.js {in} {out}"])
    assert json.loads(printed)["settings"][0]["sent"] == [1280, 800]
    assert not Path("gave up").exists()
    Path("dismissed").touch()
