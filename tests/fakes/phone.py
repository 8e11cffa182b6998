"""WebDriverAgent's, adb's and mobilecli's protocols over a stand-in phone, with their known pitfalls.

Usage: phone.py (wda | adb | mobilecli) [locked | deaf | android | gone]. It prints its port, and ends with its stdin.
"""

import base64
import itertools
import json
import math
import shlex
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import urlsplit
from xml.sax.saxutils import quoteattr

from handset import ANDROID_CLASSES, IOS_TYPES, Handset, encoded
from mobilecli import Mobilecli

MOODS = sys.argv[2:]
SIDES = ["x", "y", "width", "height"]


class Wda:
    """Sessions are evicted, frames can be infinite, and the tree is deep."""

    def __init__(self) -> None:
        self.phone = Handset(390, 844, 3)
        self.session, self.commands = 0, 0
        self.rotation = {"x": 0, "y": 0, "z": 0}

    def tree(self) -> dict[str, Any]:
        """Give the tree as /source does."""
        children = [
            {
                "type": IOS_TYPES[node["kind"]],
                "label": node["name"] or (node["text"] if node["kind"] != "field" else None),
                "value": {"switch": str(int(node["on"])), "field": node["text"] or None}.get(node["kind"]),
                "rect": {side: node[side] for side in SIDES},
                "isEnabled": "1",
                "isFocused": "0",
            }
            for node in self.phone.nodes()
        ]
        children.append(
            {"type": "Button", "label": "Nowhere", "rect": {"x": math.inf, "y": -math.inf, "width": 0, "height": 0}}
        )
        for _ in range(70):
            children = [
                {
                    "type": "Other",
                    "label": None,
                    "rect": {"x": 0, "y": 0, "width": 390, "height": 844},
                    "children": children,
                }
            ]
        return children[0]

    def answer(self, path: str, body: Any) -> Any:
        """Give the reply's value."""
        reads: dict[str, Any] = {
            "/status": lambda: {"ready": True, "os": {"version": "fake"}, "build": {"version": "fake"}},
            "/screenshot": lambda: base64.b64encode(encoded(self.phone.picture())).decode(),
            "/window/size": lambda: {"width": 390, "height": 844},
            "/wda/screen": lambda: {"scale": 3},
            "/wda/locked": lambda: "locked" in MOODS,
            "/wda/homescreen": lambda: self.phone.open("about:blank"),
            "/source": self.tree,
        }
        if path in reads:
            return reads[path]()
        if path == "/session":
            self.session += 1
            self.phone.open("about:blank") if self.session == 1 else None
            return {"sessionId": str(self.session)}
        if not path.startswith("/session/"):
            return {"error": "unknown command", "message": path}
        self.commands += 1
        # Another client takes the session now and then.
        self.session += self.commands % 5 == 0
        _, _, session, command = path.split("/", 3)
        if session != str(self.session):
            return {"error": "invalid session id", "message": "Session does not exist"}
        if command.startswith("element/"):
            return self.about_focus(command)
        if command == "url":
            self.phone.open(body["url"])
        elif command == "actions" and "deaf" not in MOODS:
            place, *touch = body["actions"][0]["actions"]
            for earlier in range(sum(step["type"] == "pointerDown" for step in touch)):
                self.phone.tap(place["x"], place["y"], earlier + 1)
        elif command == "rotation":
            self.rotation = body or self.rotation
            self.phone.turn(self.rotation["z"] in (90, 270))
            return self.rotation
        elif command == "wda/keys":
            assert isinstance(body["value"], list)
            self.phone.keys("".join(body["value"]))
        elif command == "wda/dragfromtoforduration":
            self.phone.drag(*(body[name] for name in ["fromX", "fromY", "toX", "toY"]))
        return None

    def about_focus(self, command: str) -> Any:
        """Name the field that has the keyboard, or give its frame."""
        fields = [node for node in self.phone.nodes() if node["focused"] and node["kind"] == "field"]
        if not fields:
            return {"error": "no such element", "message": "unable to find an element"}
        if command == "element/active":
            return {"ELEMENT": "A1", "element-6066-11e4-a52e-4f735466cecf": "A1"}
        assert command == "element/A1/rect"
        return {side: round(fields[0][side]) for side in SIDES}

    def respond(self, path: str, body: Any) -> tuple[int, bytes]:
        """Wrap an answer in its envelope."""
        value = self.answer(urlsplit(path).path, body)
        return 404 if isinstance(value, dict) and "error" in value else 200, json.dumps({"value": value}).encode()


class Adb:
    """The size is overridden, a warning precedes the PNG, dumps fail, and a shell reads every line."""

    def __init__(self) -> None:
        self.phone = Handset(400, 800, 2.625)
        self.reversed: set[str] = set()
        self.dumps, self.dumped = 0, ""
        self.settings = {"accelerometer_rotation": "1", "user_rotation": "0"}

    def dump(self) -> str:
        """Write the tree, but for every third try."""
        self.dumps += 1
        if self.dumps % 3 == 1:
            return "ERROR: could not get idle state."
        rows = []
        for node in self.phone.nodes():
            corners = [node["x"], node["y"], node["x"] + node["width"], node["y"] + node["height"]]
            fields = {
                "class": ANDROID_CLASSES[node["kind"]],
                "text": "" if node["kind"] == "switch" else node["text"] or "",
                "content-desc": node["name"],
                "checked": str(node["on"]).lower(),
                "focused": str(node["focused"]).lower(),
                "bounds": "[{},{}][{},{}]".format(*(round(side * self.phone.scale) for side in corners)),
            }
            rows.append("<node " + " ".join(f"{name}={quoteattr(value)}" for name, value in fields.items()) + "/>")
        self.dumped = f"<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy>{''.join(rows)}</hierarchy>"
        return "UI hierchary dumped to: somewhere"

    def shell(self, line: str) -> str:
        """Do what the phone's shell would."""
        words = shlex.shlex(line, posix=True, punctuation_chars=True)
        words.whitespace_split = True
        commands = itertools.groupby(words, lambda word: word == ";")
        return "\n".join(self.run(list(command)) for is_gap, command in commands if not is_gap)

    def run(self, words: list[str]) -> str:
        """Run one command."""
        match words:
            case ["settings", "get", "system", name]:
                return self.settings[name]
            case ["settings", "put", "system", name, value]:
                self.settings[name] = value
                self.phone.turn(self.settings == {"accelerometer_rotation": "0", "user_rotation": "1"})
            case ["wm", "size"]:
                return "Physical size: 1440x2880\nOverride size: 1050x2100"
            case ["wm", "density"]:
                return "Physical density: 560\nOverride density: 420"
            case ["getprop", _]:
                return "fake"
            case ["uiautomator", "dump", _]:
                return self.dump()
            case ["cat", _]:
                return self.dumped
            case ["rm", "-f", _]:
                self.dumped = ""
            case ["am", "start", "-a", _, "-d", url]:
                self.phone.open(url if f"tcp:{urlsplit(url).port}" in self.reversed else "about:blank")
            case ["input", "tap", x, y]:
                self.phone.tap(float(x) / self.phone.scale, float(y) / self.phone.scale)
            case ["input", "swipe", *ends, _]:
                self.phone.drag(*(float(end) / self.phone.scale for end in ends))
            case ["input", "text", text]:
                self.phone.keys(text.replace("%s", " "))
            case ["input", "keyevent", "KEYCODE_HOME"]:
                self.phone.open("about:blank")
            case ["input", "keyevent", "KEYCODE_BACK"]:
                self.phone.evaluate("history.back()")
            case ["input", "keyevent", *keys]:
                codes = {"KEYCODE_DEL": "\b", "KEYCODE_ENTER": "\n", "KEYCODE_MOVE_END": "\x05"}
                self.phone.keys("".join(codes[key] for key in keys))
            case other:
                return f"Error: the shell read {other}"
        return ""

    def respond(self, _: str, arguments: Any) -> tuple[int, bytes]:
        """Give what the adb program would print."""
        match arguments[2:] if arguments[0] == "-s" else arguments:
            case ["exec-out", "screencap", "-p"]:
                return 200, b"[Warning] Multiple displays were found\n" + encoded(self.phone.picture())
            case ["shell", *words]:
                return 200, self.shell(" ".join(words)).encode()
            case ["reverse", "--remove", port]:
                self.reversed.remove(port)
            case ["reverse", port, _]:
                self.reversed.add(port)
        return 200, b""


def main() -> None:
    """Serve one phone on loopback."""
    protocol = {"wda": Wda, "adb": Adb, "mobilecli": lambda: Mobilecli(MOODS)}[sys.argv[1]]()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, reply = protocol.respond(self.path, json.loads(body or "null"))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(reply)

        do_GET = do_POST

        def log_message(self, *_: Any) -> None:
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()
    protocol.phone.close()


if __name__ == "__main__":
    main()
