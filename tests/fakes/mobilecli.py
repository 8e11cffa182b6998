"""The program through which the real mobile-mcp reaches a phone."""

import json
from typing import Any

from handset import ANDROID_CLASSES, IOS_TYPES, Handset, encoded, shrunk


class Mobilecli:
    """An iPhone, or an `android` one. A phone that is `gone` is listed once, and then unplugged."""

    def __init__(self, moods: list[str]) -> None:
        self.phone = Handset(440, 956, 3)
        self.moods = moods
        self.listings = 0
        self.tapped = ""

    def devices(self) -> list[dict[str, str]]:
        """List the phone."""
        self.listings += 1
        if "gone" in self.moods and self.listings > 1:
            return []
        platform = "android" if "android" in self.moods else "ios"
        return [{"id": "fake", "name": "Fake", "platform": platform, "type": "real", "state": "online"}]

    def element(self, number: int, node: dict[str, Any]) -> dict[str, Any]:
        """Describe a node as its platform would."""
        kind = node["kind"]
        element = {"ref": f"@e{number}", "rect": {side: node[side] for side in ["x", "y", "width", "height"]}}
        if "android" in self.moods:
            text = "" if kind == "switch" else node["text"]
            states = {"checked": node["on"], "focused": node["focused"]}
            return element | states | {"type": ANDROID_CLASSES[kind], "text": text, "label": node["name"]}
        value = {"switch": str(int(node["on"])), "field": node["text"]}.get(kind)
        return element | {"type": IOS_TYPES[kind], "label": node["name"] or node["text"], "value": value}

    def act(self, arguments: list[str]) -> Any:
        """Give the reply's data."""
        match arguments:
            case ["devices", *_]:
                return {"devices": self.devices()}
            case ["device", "info", *_]:
                return {"device": {"screenSize": {"width": 440, "height": 956, "scale": 3}}}
            case ["dump", "ui", *_]:
                shown = [node for node in self.phone.nodes() if 0 < node["y"] < 916]
                return {"elements": [self.element(number, node) for number, node in enumerate(shown)]}
            case ["url", url, *_]:
                self.phone.open(url)
            case ["io", "tap", point, *_]:
                self.phone.tap(*map(int, point.split(",")), count=1 + (point == self.tapped))
                self.tapped = point
            case ["io", "swipe", ends, *_]:
                self.phone.drag(*map(int, ends.split(",")))
            case ["io", "text", text, *_]:
                self.phone.keys(text)
            case ["io", "button", "HOME", *_]:
                self.phone.open("about:blank")
            case ["io", "button", "BACK", *_]:
                self.phone.evaluate("history.back()")
            case ["io", "button", "ENTER", *_]:
                self.phone.keys("\n")
            case _:
                raise ValueError(arguments)
        return {}

    def respond(self, _: str, arguments: list[str]) -> tuple[int, bytes]:
        """Give what the program would print."""
        if arguments == ["--version"]:
            return 200, b"mobilecli version fake"
        if arguments[0] == "screenshot":
            edge = int(arguments[arguments.index("--max-size") + 1])
            return 200, encoded(shrunk(self.phone.picture(), edge), "JPEG")
        return 200, json.dumps({"status": "ok", "data": self.act(arguments)}).encode()
