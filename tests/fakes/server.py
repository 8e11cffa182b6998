"""MCP servers over real Chromium: phoneshell's tools, and a browser with chosen faults.

Usage: server.py (phoneshell | browser) [FAULT...] [edge=N].
"""

import base64
import io
import json
import sys
from typing import Any

from handset import IOS_TYPES, Handset, encoded, shrunk
from PIL import Image, ImageDraw, ImageOps

KIND, FAULTS = sys.argv[1], sys.argv[2:]
EDGE = next((int(word[5:]) for word in FAULTS if word.startswith("edge=")), 512)
Content = list[dict[str, str]]


class Refusal(Exception):
    """The tool answers with an error."""


def text(words: str) -> Content:
    """Make a text block."""
    return [{"type": "text", "text": words}]


def image(picture: Image.Image, kind: str = "JPEG") -> Content:
    """Make an image block that says it is a JPEG."""
    return [{"type": "image", "mimeType": "image/jpeg", "data": base64.b64encode(encoded(picture, kind)).decode()}]


class Browser:
    """An 800x600 page."""

    def __init__(self) -> None:
        self.phone = Handset(800, 600, 1, bars=False)
        self.pointer = (0.0, 0.0)
        self.earlier: Image.Image | None = None
        self.held: Image.Image | None = None

    def go(self, address: str) -> Content:
        self.held = None
        self.phone.open(address)
        return []

    def press(self, pointX: float, pointY: float) -> Content:
        self.held = self.phone.picture() if "lags" in FAULTS else None
        self.phone.tap(pointX, pointY)
        return []

    def press_twice(self, x: float, y: float) -> Content:
        for count in [1] if "single" in FAULTS else [1, 2]:
            self.phone.tap(x, y, count)
        return []

    def hover(self, x: float, y: float) -> Content:
        self.pointer = (x, y)
        self.phone.mouse("mouseMoved", x, y, 0, "none")
        return []

    def pull(self, x: float, y: float) -> Content:
        """It starts where the pointer is."""
        end = (x * 0.8, y * 0.8) if "short-drag" in FAULTS else (x, y)
        self.phone.mouse("mousePressed", *self.pointer)
        self.phone.mouse("mouseMoved", *end, 0)
        self.phone.mouse("mouseReleased", *end)
        return []

    def wheel(self, down: float, across: float) -> Content:
        self.held = None
        gain = 0 if "stuck" in FAULTS else 1
        self.phone.evaluate(f"scrollBy({-across if 'mirrored-wheel' in FAULTS else gain * across}, {gain * down})")
        return []

    def magnify(self, left: int, top: int, right: int, bottom: int) -> Content:
        shift = 60 * ("zoom-aside" in FAULTS)
        return image(self.phone.picture().crop((left - shift, top, right - shift, bottom)))

    def reshape(self, width: int, height: int) -> Content:
        if "logs-sizes" in FAULTS:
            with open("sizes", "a") as log:
                log.write(f"{width}x{height} ")
        if "fixed-size" not in FAULTS:
            self.phone.resize(width, height)
        return []

    def _capture(self) -> Image.Image:
        if "no-background" in FAULTS:
            self.phone.call("Emulation.setDefaultBackgroundColorOverride", color={"r": 0, "g": 0, "b": 0, "a": 0})
        clip = (
            {"clip": {"x": 0, "y": 0, "width": self.phone.width, "height": self.phone.height, "scale": 1}}
            if "clip" in FAULTS
            else {}
        )
        shot = self.phone.call("Page.captureScreenshot", **clip)["data"]
        return Image.open(io.BytesIO(base64.b64decode(shot))).convert("RGB")

    def look(self) -> Content:
        if "blind-when-small" in FAULTS and self.phone.width < 800:
            raise Refusal
        picture = self.held or self._capture()
        if "stale" in FAULTS:
            picture, self.earlier = self.earlier or picture, picture
        if "shrink-busy" in FAULTS and len(encoded(picture)) > 300_000:
            picture = shrunk(picture, 600)
        picture = picture.crop((45, 27, *picture.size)) if "crop" in FAULTS else picture
        picture = ImageOps.expand(picture, (100, 0, 100, 0)) if "bars" in FAULTS else picture
        picture = picture.resize((picture.width * 4 // 5, picture.height)) if "stretch" in FAULTS else picture
        picture = picture.transpose(Image.Transpose.ROTATE_270) if "rotate" in FAULTS else picture
        return text(f"It is {self.phone.width}x{self.phone.height}.") + image(
            picture, "PNG" if "mislabel" in FAULTS else "JPEG"
        )


class Phoneshell:
    """Each reply shows the screen, unless memory or an earlier picture withholds it."""

    def __init__(self) -> None:
        self.phone = Handset(440, 956, 3)
        self.pictured: set[str] = set()
        self.layouts: set[int] = set()

    def _rows(self) -> list[dict[str, Any]]:
        return [node for node in self.phone.nodes() if 0 < node["y"] < 916]

    def _picture(self) -> Image.Image:
        """A screen whose tree is thin gets a numbered box on each element."""
        picture = self.phone.picture()
        pen = ImageDraw.Draw(picture)
        for number, node in enumerate(self._rows() if "boxes" in FAULTS else []):
            left, top, width, height = (3 * node[side] for side in ["x", "y", "width", "height"])
            pen.rectangle((left, top, left + width, top + height), outline="red", width=4)
            pen.text((left + 6, top + 4), str(number), fill="red", font_size=36)
        return shrunk(picture, EDGE)

    def phone_observe(self) -> Content:
        self.phone.evaluate("new Promise(done => setTimeout(done, 200))")
        lines = ["SCREEN step=1 app=Safari (com.apple.mobilesafari)", "id\ttype\ttext\tcentre\tsize\tflags"]
        for number, node in enumerate(self._rows()):
            flags = ["on"] * node["on"] + ["focused"] * node["focused"]
            cells = [
                number,
                IOS_TYPES[node["kind"]],
                node["name"] or node["text"],
                f"{node['x'] + node['width'] / 2:.0f},{node['y'] + node['height'] / 2:.0f}",
                "9x9",
                ",".join(flags),
            ]
            lines.append("\t".join(map(str, cells)))
        table = "\n".join(lines + ["99\tText\tWORD\t5,5\t9x9\tpixel:0.91"] * ("blind" in FAULTS))
        if "memory" in FAULTS and len(lines) in self.layouts:
            return text(f"the picture is omitted because this screen is known\n{table}")
        if table in self.pictured:
            return text(f"{table}\n(no picture: it was sent before)")
        self.pictured.add(table)
        self.layouts.add(len(lines))
        return text(table) + image(self._picture())

    def phone_open_url(self, url: str) -> Content:
        self.phone.open(url)
        return self.phone_observe()

    def phone_press(self, button: str) -> Content:
        {
            "home": lambda: self.phone.open("about:blank"),
            "back": lambda: self.phone.drag(0, 0, 0, 0),
            "enter": lambda: self.phone.keys("\n"),
        }[button.lower()]()
        return self.phone_observe()

    def phone_swipe(self, direction: str) -> Content:
        if "slow-page" in FAULTS:
            self._slow_the_network()
        self.phone.drag(200, 500, 200, 0 if direction == "down" else 1000)
        return self.phone_observe()

    def _slow_the_network(self) -> None:
        """The chart that follows a scroll then comes after the swipe's own picture."""
        self.phone.call("Network.enable")
        slow = {"offline": False, "latency": 1000, "downloadThroughput": -1, "uploadThroughput": -1}
        self.phone.call("Network.emulateNetworkConditions", **slow)

    def phone_tap(self, id: int) -> Content:
        node = self._rows()[id]
        self.phone.tap(node["x"] + node["width"] / 2, node["y"] + node["height"] / 2)
        return self.phone_observe()

    def phone_type(self, text: str, id: int | None = None, submit: bool = False, clear_first: bool = False) -> Content:
        self.phone.keys("\b\x7f" * 20 * clear_first + text + "\n" * submit)
        return self.phone_observe()


def main() -> None:
    """Speak JSON-RPC until stdin ends, with a notification before each answer."""
    tools: Browser | Phoneshell = {"browser": Browser, "phoneshell": Phoneshell}[KIND]()
    for line in sys.stdin:
        request, result = json.loads(line), {}
        if request["method"] == "initialize":
            result = {"serverInfo": {"name": KIND, "version": "fake"}}
        elif request["method"] == "tools/list":
            names = [name for name in vars(type(tools)) if not name.startswith("_")]
            later = "cursor" in request["params"]
            result = {"tools": [{"name": name} for name in names[later::2]]} | ({} if later else {"nextCursor": "more"})
        elif request["method"] == "tools/call":
            try:
                result = {"content": getattr(tools, request["params"]["name"])(**request["params"]["arguments"]) or []}
            except Refusal:
                result = {"content": text("It cannot."), "isError": True}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "method": "notifications/message"}))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
    tools.phone.close()


if __name__ == "__main__":
    main()
