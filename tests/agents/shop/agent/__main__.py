"""The OpenAI Agents SDK with a browser whose screenshots are shrunk. Usage: -m agent URL INSTRUCTION."""

import base64
import json
import sys

import agents
from handset import Handset, encoded

SHRUNK_BY = 2
url, instruction = sys.argv[1:]
browser = Handset(1280, 800, 1, bars=False)


class Browser(agents.Computer):
    def screenshot(self):
        return base64.b64encode(encoded(browser.picture().reduce(SHRUNK_BY))).decode()

    def click(self, x, y, button):
        browser.tap(x * SHRUNK_BY, y * SHRUNK_BY)
        browser.evaluate("new Promise(done => setTimeout(done, 100))")
        browser.wait_for_load()

    double_click = move = drag = scroll = type = wait = keypress = None


agents.set_tracing_disabled(True)
browser.open(url)
agent = agents.Agent(name="clerk", model="gpt-5.6", tools=[agents.ComputerTool(Browser())])
result = agents.Runner.run_sync(agent, instruction)
browser.close()
print(json.dumps({"answer": result.final_output}))
