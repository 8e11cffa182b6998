"""An agent that numbers the page's elements on its screenshots, and clicks by number.

Usage: set_of_marks.py URL [named] [piled | shifted | off-by-one].
"""

import base64
import json
import os
import sys
import time
import urllib.request
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "fakes"))
from handset import Handset, encoded
from PIL import ImageDraw

URL, WAYS = sys.argv[1], sys.argv[2:]
ELEMENTS = """[...document.querySelectorAll("img, button")].map((element) =>
    ({ name: element.textContent, ...element.getBoundingClientRect().toJSON() }))"""
INDEX = {"type": "object", "properties": {"index": {"type": "integer"}}, "required": ["index"]}


def marked(elements: list[dict]) -> str:
    """Take a screenshot, outline and number each element on it, and give its base64."""
    picture = browser.picture()
    draw = ImageDraw.Draw(picture)
    for number, element in enumerate(elements):
        left, top = element["left"], element["top"] + (70 if "shifted" in WAYS else 0)
        draw.rectangle((left, top, left + element["width"] - 1, top + element["height"] - 1), outline="red", width=2)
        x, y = (2 + number, 2) if "piled" in WAYS else (left, top)
        draw.rectangle((x, y, x + 28, y + 16), "red")
        draw.text((x + 4, y + 2), str(number), "white")
    return base64.b64encode(encoded(picture, "PNG")).decode()


def chosen(elements: list[dict]) -> int | None:
    """Ask the model which element to click."""
    rows = [f"[{number}] {element['name'] if 'named' in WAYS else ''}" for number, element in enumerate(elements)]
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": marked(elements)}}
    body = {
        "model": "claude-opus-4-6",
        "max_tokens": 99,
        "tools": [{"name": "click_element", "input_schema": INDEX}],
        "messages": [{"role": "user", "content": [{"type": "text", "text": "\n".join(rows)}, image]}],
    }
    address = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
    request = urllib.request.Request(address, json.dumps(body).encode(), {"content-type": "application/json"})
    reply = json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request))
    return next((part["input"]["index"] for part in reply["content"] if part["type"] == "tool_use"), None)


def is_drawn() -> bool:
    """Tell whether the page's picture has loaded."""
    return browser.evaluate("document.readyState == 'complete' && document.images[0]?.complete")


browser = Handset(900, 600, 1, bars=False)
browser.open(URL)
while True:
    while not is_drawn():
        time.sleep(0.05)
    time.sleep(0.5)
    elements = browser.evaluate(ELEMENTS)
    if (number := chosen(elements)) is None:
        break
    element = elements[number - ("off-by-one" in WAYS)]
    browser.tap(element["left"] + element["width"] / 2, element["top"] + element["height"] / 2)
browser.close()
