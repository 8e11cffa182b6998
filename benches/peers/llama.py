"""Times one call to llama.cpp's server, with kernels built for this machine, and everything in 32 bits."""

import base64
import http.client
import json
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SERVER = ROOT / "target" / "llama" / "bin" / "llama-server"
TILE = 512
TOKENS_A_TILE = 64
SECONDS_TO_LOAD = 300
# Which is fastest depends on the machine. Flash attention rounds the tiles' keys and values to 16 bits, in its favour.
TUNINGS = [["--flash-attn", "on"], ["--flash-attn", "off"]]


@dataclass
class Call:
    """One reading call, and how long it was in tokens for the embedded model."""

    image: Path
    prompt: str
    edge: int
    tokens_in: int
    tokens_out: int


def fastest_seconds(repository: str, call: Call, cores: int) -> float:
    """Make the call once with each tuning."""
    edge = call.edge if call.edge > TILE else 0
    model = Path(subprocess.check_output([ROOT / ".ci" / "llama-install", repository, str(edge)], text=True).strip())
    flags = ["--model", str(model / "text.gguf"), "--mmproj", str(model / "eyes.gguf"), "--no-mmap"]
    flags += ["--threads", str(cores), "--parallel", "1", "--ctx-size", "1024", "--cache-ram", "0"]
    flags += ["--cache-type-k", "f32", "--cache-type-v", "f32"]
    return min(seconds([*flags, *tuning], call) for tuning in TUNINGS)


def seconds(flags: list[str], call: Call) -> float:
    """Have a new server cut as many tiles, and write as many tokens, as the embedded model did."""
    url = f"data:image/jpeg;base64,{base64.b64encode(call.image.read_bytes()).decode()}"
    content = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": call.prompt}]
    messages = [{"role": "user", "content": content}]
    body = {"messages": messages, "temperature": 0, "max_tokens": call.tokens_out, "ignore_eos": True}
    with serving(flags) as port:
        started = time.perf_counter()
        usage = request(port, "POST", "/v1/chat/completions", json.dumps(body))["usage"]
        taken = time.perf_counter() - started
    has_other_tiles = abs(usage["prompt_tokens"] - call.tokens_in) > TOKENS_A_TILE / 2
    if has_other_tiles or usage["completion_tokens"] != call.tokens_out:
        raise SystemExit(f"llama.cpp did other work than {call}: {usage}")
    return taken


@contextmanager
def serving(flags: list[str]) -> Iterator[int]:
    """Give the port of a server that has loaded and warmed up."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    command = [str(SERVER), "--offline", "--host", "127.0.0.1", "--port", str(port), *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + SECONDS_TO_LOAD
            while not is_ready(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(f"llama.cpp did not start; to see why, run: {' '.join(command)}")
                time.sleep(0.5)
            yield port
        finally:
            server.kill()


def is_ready(port: int) -> bool:
    """Ask for the server's health."""
    try:
        return "error" not in request(port, "GET", "/health")
    except ConnectionError:
        return False


def request(port: int, method: str, path: str, body: str | None = None) -> Any:
    """Give the JSON of the reply, whatever its status."""
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(method, path, body, {"Content-Type": "application/json"})
        return json.load(connection.getresponse())
