"""A stand-in for a phone: real Chromium for the page, between two painted bars."""

import base64
import io
import json
import os
import subprocess
import tempfile
import time
from typing import Any

from PIL import Image

TOP_BAR, BOTTOM_BAR = 56, 40
IOS_TYPES = {"switch": "Switch", "button": "Button", "link": "Link", "field": "TextField", "text": "StaticText"}
ANDROID_CLASSES = {
    "switch": "android.widget.Switch",
    "button": "android.widget.Button",
    "link": "android.widget.Button",
    "field": "android.widget.EditText",
    "text": "android.widget.TextView",
}
NODES = """[...document.querySelectorAll('button, a, input, p, h1, img')].map(node => {
  const {x, y, width, height} = node.getBoundingClientRect();
  const kind = node.type == 'checkbox' ? 'switch' : {BUTTON: 'button', A: 'link', INPUT: 'field'}[node.tagName] ?? 'text';
  return {kind, x, y, width, height, name: node.ariaLabel ?? node.alt ?? '', text: node.value || node.innerText,
    on: !!node.checked, focused: node == document.activeElement};
})"""


class Handset:
    """Coordinates are points on the whole screen."""

    def __init__(self, width: int, height: int, scale: float, bars: bool = True) -> None:
        self.scale = scale
        self.top, self.bottom = (TOP_BAR, BOTTOM_BAR) if bars else (0, 0)
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = "--headless --remote-debugging-pipe --no-startup-window --disable-gpu --hide-scrollbars --disable-sync"
        flags += " --disable-background-networking --disable-component-update --disable-quic --disable-smooth-scrolling"
        flags += " --disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"
        flags += " --no-sandbox" if os.getuid() == 0 else ""
        script = f'exec chromium {flags} --user-data-dir="$0" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        self.browser = subprocess.Popen(
            ["sh", "-c", script, self.profile.name], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.session: dict[str, str] = {}
        self.calls, self.unread = 0, b""
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        self.resize(width, height)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def resize(self, width: int, height: int) -> None:
        """Give the whole screen this size."""
        self.width, self.height = width, height
        page = {"width": width, "height": height - self.top - self.bottom, "deviceScaleFactor": self.scale}
        self.call("Emulation.setDeviceMetricsOverride", mobile=False, **page)

    def turn(self, to_landscape: bool) -> None:
        """Hold it this way."""
        self.resize(*sorted([self.width, self.height], reverse=to_landscape))

    def call(self, method: str, **params: Any) -> Any:
        """Make one DevTools call."""
        assert self.browser.stdin and self.browser.stdout
        self.calls += 1
        self.browser.stdin.write(
            json.dumps({"id": self.calls, "method": method, "params": params} | self.session).encode() + b"\0"
        )
        self.browser.stdin.flush()
        while True:
            pieces = [self.unread]
            while b"\0" not in pieces[-1]:
                pieces.append(os.read(self.browser.stdout.fileno(), 1 << 20))
                assert pieces[-1], "Chromium has exited"
            message, self.unread = b"".join(pieces).split(b"\0", 1)
            if (reply := json.loads(message)).get("id") == self.calls:
                return reply.get("result", {})

    def evaluate(self, script: str) -> Any:
        """Give a script's value."""
        return (
            self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
            .get("result", {})
            .get("value")
        )

    def wait_for_load(self) -> None:
        """Return once the current page has loaded."""
        while self.evaluate("document.readyState") != "complete":
            time.sleep(0.02)

    def open(self, url: str) -> None:
        """Load a page, and wait for it to be drawn."""
        self.call("Page.navigate", url=url)
        self.wait_for_load()
        self.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def picture(self) -> Image.Image:
        """Capture the whole screen."""
        shot = self.call("Page.captureScreenshot", optimizeForSpeed=True)["data"]
        screen = Image.new("RGB", (round(self.width * self.scale), round(self.height * self.scale)), (200, 205, 215))
        screen.paste(Image.open(io.BytesIO(base64.b64decode(shot))), (0, round(self.top * self.scale)))
        return screen

    def nodes(self) -> list[dict[str, Any]]:
        """List the page's controls and text, on the screen or off it."""
        # On a busy machine, the page behind a tapped link may still be empty.
        self.wait_for_load()
        return [node | {"y": node["y"] + self.top} for node in self.evaluate(NODES) or []]

    def mouse(self, kind: str, x: float, y: float, count: int = 1, button: str = "left") -> None:
        """Send one event."""
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y - self.top, button=button, clickCount=count)

    def tap(self, x: float, y: float, count: int = 1) -> None:
        """Press and release; a tap on a bar never reaches the page."""
        for kind in ["mousePressed", "mouseReleased"] if y >= self.top else []:
            self.mouse(kind, x, y, count)

    def drag(self, from_x: float, from_y: float, to_x: float, to_y: float) -> None:
        """Scroll with the finger; from the left edge, go back."""
        self.evaluate("history.back()" if from_x < 5 else f"scrollBy({from_x - to_x}, {from_y - to_y})")

    def keys(self, text: str) -> None:
        """Type; with no focus, the keys vanish."""
        for key in text:
            if code := {"\b": 8, "\x7f": 46, "\n": 13, "\x05": 35}.get(key):
                for kind in ["keyDown", "keyUp"]:
                    self.call("Input.dispatchKeyEvent", type=kind, windowsVirtualKeyCode=code, text="\r" * (code == 13))
            else:
                self.call("Input.insertText", text=key)

    def close(self) -> None:
        """End the browser."""
        self.browser.terminate()
        self.browser.wait()


def encoded(picture: Image.Image, kind: str = "PNG") -> bytes:
    """Give a picture's file."""
    file = io.BytesIO()
    picture.save(file, kind, compress_level=1, quality=70)
    return file.getvalue()


def shrunk(picture: Image.Image, edge: int) -> Image.Image:
    """Resize as phoneshell does."""
    ratio = edge / max(picture.size)
    return picture.resize((int(picture.width * ratio), int(picture.height * ratio)), Image.Resampling.LANCZOS)
