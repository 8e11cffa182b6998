"""Scripts that stand where a model or an examinee would. Their CPU time is charged to no build."""

import base64
import functools
import json
import re
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from meter import NoResult, Shell

SLOW_REPLY_SECONDS = 0.2


@functools.cache
def inspected(binary: Path, image: bytes) -> Any:
    """Give what the pixel observer sees."""
    done = subprocess.run([binary, "--json", "inspect", "/dev/stdin"], input=image, capture_output=True, check=False)
    return json.loads(done.stdout)


def reading(binary: Path, prompt: str, images: list[bytes]) -> str:
    """Answer a question about charts."""
    seen = [inspected(binary, image) for image in images]
    if "coordinates" in prompt:
        return json.dumps([{"label": it["label"], "point": [it["x"], it["y"]]} for it in seen[-1]["markers"]])
    return "\n".join(line["read"] or "?" for chart in seen for line in chart["lines"]) or "?"


def next_action(model: str, request: str) -> dict[str, Any]:
    """Scroll down and up in turn, or only up for a model that is stuck, and finish at the last step."""
    wanted = re.search(r"Take (\d+) steps", request)
    step = 1 + request.count('"tool_call_id"')
    if wanted and step < int(wanted[1]):
        name, arguments = "swipe", {"direction": "down" if step % 2 and model != "stuck" else "up"}
    else:
        name, arguments = "done", {"answer": "ok"}
    return {"id": f"call{step}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def serve_models(binary: Path) -> str:
    """Serve `reader`, `slow`, `agent` and `stuck` on loopback, as OpenAI would, and give the base URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            text = self.rfile.read(int(self.headers["content-length"])).decode()
            request = json.loads(text)
            images = [base64.b64decode(data) for data in re.findall(r';base64,([^"]*)', text)]
            message: dict[str, Any] = {"role": "assistant", "content": None}
            if request["model"] == "reader":
                message["content"] = reading(binary, text, images)
            elif request["model"] == "slow":
                time.sleep(SLOW_REPLY_SECONDS)
                message["content"] = "?"
            else:
                message["tool_calls"] = [next_action(request["model"], text)]
            usage = {"prompt_tokens": 100 + 1000 * len(images), "completion_tokens": 20}
            self.send_response(200)
            self.end_headers()
            reply = {"choices": [{"index": 0, "finish_reason": "stop", "message": message}], "usage": usage}
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, format: str, *arguments: Any) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"


def require_exam(shell: Shell) -> None:
    """Raise NoResult for a build that has no exam, before anything waits for it."""
    if subprocess.run([shell.build.binary, "exam", "--help"], capture_output=True, check=False).returncode:
        raise NoResult("lacks it")


def sit_mcp_exams(shell: Shell, count: int) -> None:
    """Take whole exams, as an MCP client on stdio."""
    require_exam(shell)
    with shell.started("optotype exam mcp --seed 1") as server:

        def send(message: dict[str, Any]) -> None:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)

        def call(method: str, **parameters: Any) -> Any:
            assert server.stdout
            send({"id": 1, "method": method, "params": parameters})
            return json.loads(server.stdout.readline())["result"]

        call("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "script", "version": "1"})
        send({"method": "notifications/initialized"})
        for _ in range(count):
            blocks = call("tools/call", name="start_exam", arguments={})["content"]
            while images := [base64.b64decode(block["data"]) for block in blocks if block["type"] == "image"]:
                answer = reading(shell.build.binary, " ".join(block.get("text", "") for block in blocks), images)
                blocks = call("tools/call", name="answer", arguments={"text": answer})["content"]


def answer_queue(shell: Shell, charts: int) -> None:
    """Take a sweep's questions from a queue, with `exam next` and `exam answer`."""
    require_exam(shell)
    with shell.started(f"optotype calibrate --model exam:queue --charts {charts} --seed 1"):
        while "id" in (question := json.loads(shell.run("optotype --json exam next queue"))):
            images = [(shell.folder / path).read_bytes() for path in question["images"]]
            with shell.started(f"optotype exam answer queue {question['id']} -") as answering:
                print(reading(shell.build.binary, question["text"], images), file=answering.stdin)
