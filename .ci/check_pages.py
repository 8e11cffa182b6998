"""Have `calibrate --pages` measure three real apps, and hold each answer to what the app's styles say.

Usage: check_pages.py OPTOTYPE FOLDER [APP...]

The reader is scripted: it reads a string if it arrives 9 px tall. So the right edge follows from the need.
"""

import base64
import hashlib
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from apps import started
from check_calibration import expect

LEGIBLE_PX = 9
SCREEN_WIDTH_PT = 1440
# The need, the two smallest searched edges at which it arrives legible, and the findings about the pages.
# The search may settle on either.
EXPECTED = {
    # Its table headings and help texts are 0.6875rem.
    "django": (11, [1280, 1536], []),
    # --jp-ui-font-size1 and --jp-code-font-size.
    "jupyterlab": (13, [1024, 1280], []),
    # Chart.js draws labels at 12 px. The 9.6 px badges are too few to count. Two sheets are other hosts'.
    "adminlte": (12, [1280, 1536], ["styles_missing"]),
}


def reader_of(run: Path) -> type[BaseHTTPRequestHandler]:
    """Make a model that looks up the strings of an image in the run's folder."""

    class Reader(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = self.rfile.read(int(self.headers["content-length"]))
            image = base64.b64decode(re.findall(rb'base64,([^"]+)', request)[0])
            rows = (run / "images.jsonl").read_text().splitlines()
            row = json.loads(next(row for row in rows if hashlib.sha256(image).hexdigest() in row))
            px_per_pt = row["info"]["size"][0] / SCREEN_WIDTH_PT
            read = [line["text"] if line["pt"] * px_per_pt >= LEGIBLE_PX else "?" for line in row["lines"]]
            choice = {"message": {"role": "assistant", "content": "\n".join(read)}, "finish_reason": "stop"}
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

        def log_message(self, *_: object, **__: object) -> None:
            pass

    return Reader


def calibrate(optotype: str, run: Path, flags: list[str], status: int) -> Any:
    """Run the one command, and give its JSON."""
    with ThreadingHTTPServer(("127.0.0.1", 0), reader_of(run)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        model = ["--model", "openai/scripted", "--base-url", f"http://127.0.0.1:{server.server_port}/v1"]
        command = [optotype, "--json", "calibrate", *model, "--measure", "reading", "--out", str(run), *flags]
        environment = {name: os.environ[name] for name in ["PATH", "HOME"]}
        ran = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        server.shutdown()
    result = json.loads(ran.stdout)
    expect(f"the exit status, with {result.get('error') or result['findings']}", ran.returncode, status)
    return result


def secrets_in(flags: list[str]) -> list[str]:
    """Find the tokens in addresses, and the cookies of a saved login."""
    found = re.findall(r"token=(\w+)", " ".join(flags))
    if "--storage-state" in flags:
        found += [cookie["value"] for cookie in json.loads(Path(flags[-1]).read_text())["cookies"]]
    return found


def check(optotype: str, run: Path, app: str) -> None:
    """End the check unless the app gives its answer, and keeps its login to itself."""
    need, edges, troubles = EXPECTED[app]
    with started(app) as flags:
        secrets = secrets_in(flags)
        if secrets:
            refused = calibrate(optotype, run, ["--pages", flags[1].partition("?")[0]], status=2)
            expect("the redirect is named", "/login" in refused["error"], True)
        result = calibrate(optotype, run, flags, status=0)
    print(f"{app}: the need is {result['need_pt']} pt, and {result['recommended']} is recommended.")
    expect("the pages left out", result["pages"]["skipped"], [])
    expect("the need", result["need_pt"], need)
    edge = result["settings"][result["recommended_setting"]]["sent"][0]
    expect(f"{edge} is one of {edges}", edge in edges, True)
    expect("the findings", [it["code"] for it in result["findings"] if it["stage"] == "capture"], troubles)
    stored = [json.dumps(result).encode(), *(file.read_bytes() for file in run.rglob("*") if file.is_file())]
    expect("a login is stored", any(secret.encode() in text for secret in secrets for text in stored), False)


if __name__ == "__main__":
    for name in sys.argv[3:] or EXPECTED:
        check(sys.argv[1], Path(sys.argv[2]) / name, name)
