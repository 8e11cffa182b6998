"""Sets a finished client up as the manual says, and has a scripted model take the exam in it.

Usage: exam_in_client.py OPTOTYPE PROGRAMS CLIENT [--undeclared], in an empty folder.
It prints JSON: what the client showed its user, and the sizes of the images that reached the model.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from exam_model import Model

OPTOTYPE, PROGRAMS, CLIENT, *FLAGS = sys.argv[1:]
MANUAL = Path(__file__).parents[2] / "docs/exam.md"
HOME = Path("home").absolute()
REQUEST = "take the eye exam"


def write(path, text):
    (HOME / path).parent.mkdir(parents=True, exist_ok=True)
    (HOME / path).write_text(text)


def gemini(url):
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    write(".gemini/settings.json", json.dumps(settings))
    variables = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    # Nobody is there to confirm each call.
    allowed = "--allowed-mcp-server-names=optotype"
    return ["gemini", "--model", "gemini-3-flash-preview", allowed, "--prompt", REQUEST], variables


def codex(url):
    settings = f"""
        model_provider = "script"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        features.plugins = false
        model_providers.script = {{ name = "script", base_url = "{url}/v1" }}
    """
    write(".codex/config.toml", settings)
    return ["codex", "exec", "--skip-git-repo-check", REQUEST], {}


def opencode(url):
    model = {} if "--undeclared" in FLAGS else {"modalities": {"input": ["text", "image"], "output": ["text"]}}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}, "models": {"script": model}}
    write(".config/opencode/opencode.json", json.dumps({"provider": {"script": provider}, "share": "disabled"}))
    variables = {f"OPENCODE_DISABLE_{it}": "1" for it in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS")}
    return ["opencode", "run", "--model", "script/script", REQUEST], variables | {"npm_config_offline": "true"}


def run(command, variables):
    ran = subprocess.run(
        command, env=variables, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, timeout=300, check=True
    )
    return ran.stdout


def main():
    model = Model(OPTOTYPE)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    command, variables = {"Gemini CLI": gemini, "Codex CLI": codex, "opencode": opencode}[CLIENT](model.url)
    # The manual's line has no seed, and a test must draw the same charts every time.
    write("bin/optotype", f'#!/bin/sh\nexec {shlex.quote(OPTOTYPE)} "$@" --seed 1\n')
    (HOME / "bin/optotype").chmod(0o755)
    folders = [HOME / "bin", PROGRAMS, Path(shutil.which("node")).parent, os.defpath]
    variables |= {"HOME": str(HOME), "PATH": os.pathsep.join(map(str, folders))}
    variables |= {"HTTPS_PROXY": model.url, "NO_PROXY": "127.0.0.1"}

    set_up = re.search(rf"^\| {CLIENT} \| `(.+?)`", MANUAL.read_text(), re.MULTILINE)[1]
    run(shlex.split(set_up), variables)
    shown = run(command, variables)
    print(json.dumps({"shown": shown, "sizes": model.sizes_seen}))


main()
