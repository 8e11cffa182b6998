"""A small computer-use agent for `listen`'s page. Usage: agent.py ORIGIN [unconverted | stale | drops]."""

import base64
import sys
import time
from pathlib import Path

import anthropic

sys.path.insert(0, str(Path(__file__).parents[1] / "fakes"))
from handset import Handset, encoded

origin, faults = sys.argv[1], sys.argv[2:]
browser, client = Handset(1280, 800, 1, bars=False), anthropic.Anthropic(base_url=origin, api_key="none")
browser.open(origin)
tool = {"type": "computer_20250124", "name": "computer", "display_width_px": 960, "display_height_px": 600}
history = [{"role": "user", "content": "Click what you are told to."}]
while (
    call := client.beta.messages.create(model="m", max_tokens=99, tools=[tool], messages=history).content[0]
).type == "tool_use" and call.input["action"] in ["screenshot", "left_click"]:
    picture = browser.picture()
    if call.input["action"] == "left_click":
        browser.tap(*(side * (1 if "unconverted" in faults else 1280 / 960) for side in call.input["coordinate"]))
        time.sleep(1)
    data = base64.b64encode(encoded((picture if "stale" in faults else browser.picture()).resize((960, 600)))).decode()
    shot = [{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}]
    result = {"type": "tool_result", "tool_use_id": call.id, "content": "ok" if "drops" in faults else shot}
    history += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
browser.close()
