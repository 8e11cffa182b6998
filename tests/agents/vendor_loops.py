"""Computer-use loops on the vendors' own SDKs. Usage: vendor_loops.py LOOP URL."""

import base64
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "fakes"))
from handset import Handset, encoded

TASK = "Click what you are shown."
loop, url = sys.argv[1:]
browser = Handset(1280, 800, 1, bars=False)


def screenshot(region=None):
    return base64.b64encode(encoded(browser.picture().crop(region))).decode()


def mouse(kind, x, y, **more):
    browser.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **more)


def double_click(x, y):
    for count in [1, 2]:
        for kind in ["Pressed", "Released"]:
            mouse(kind, x, y, button="left", clickCount=count)


def drag(start, end):
    mouse("Pressed", *start, button="left", clickCount=1)
    mouse("Moved", *end, button="left", buttons=1)
    mouse("Released", *end, button="left", clickCount=1)


def scroll(x, y, across, down):
    mouse("Wheel", x, y, deltaX=across, deltaY=down)


def turn_wheel(x, y, direction, notches):
    across, down = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}[direction]
    scroll(x, y, 100 * notches * across, 100 * notches * down)


def openai_computer():
    from openai import OpenAI

    browser.open(url)
    client, settings = OpenAI(), {"model": "gpt-5.6", "tools": [{"type": "computer"}]}
    response = client.responses.create(**settings, input=TASK)
    while call := next((item for item in response.output if item.type == "computer_call"), None):
        for action in call.actions:
            match action.type:
                case "click":
                    browser.tap(action.x, action.y)
                case "double_click":
                    double_click(action.x, action.y)
                case "move":
                    mouse("Moved", action.x, action.y)
                case "drag":
                    drag(*((point.x, point.y) for point in action.path))
                case "scroll":
                    scroll(action.x, action.y, action.scroll_x, action.scroll_y)
        shot = {"type": "computer_screenshot", "image_url": f"data:image/png;base64,{screenshot()}"}
        result = {"type": "computer_call_output", "call_id": call.call_id, "output": shot | {"detail": "original"}}
        response = client.responses.create(**settings, previous_response_id=response.id, input=[result])


def run_toolset(toolset):
    from anthropic import Anthropic

    messages = [{"role": "user", "content": TASK}]
    runner = Anthropic().beta.messages.tool_runner(
        model="claude-opus-5-5", max_tokens=1000, tools=[toolset], messages=messages
    )
    runner.until_done()


def anthropic_computer():
    from anthropic.tools.computer import BetaAbstractComputerToolset20260801, BetaScreenshotResult

    class Desktop(BetaAbstractComputerToolset20260801):
        def screenshot(self, context, input):
            return BetaScreenshotResult(data=screenshot())

        def left_click(self, context, input):
            browser.tap(*input.coordinate)

        def double_click(self, context, input):
            double_click(*input.coordinate)

        def mouse_move(self, context, input):
            mouse("Moved", *input.coordinate)

        def left_click_drag(self, context, input):
            drag(input.start_coordinate, input.coordinate)

        def scroll(self, context, input):
            turn_wheel(*input.coordinate, input.scroll_direction, input.scroll_amount)

        def zoom(self, context, input):
            return BetaScreenshotResult(data=screenshot(input.region))

    browser.open(url)
    run_toolset(Desktop())


def anthropic_browser():
    from anthropic.tools import browser as tools

    class Tab(tools.BetaAbstractBrowserToolset20260801):
        def _browser_state(self, context):
            tab = {"tab_id": "1", "title": "", "url": browser.evaluate("location.href"), "active": True}
            return tools.BetaBrowserState(tabs=[tab])

        def navigate(self, context, input):
            browser.open(input.url)
            return tools.BetaBrowserNavigateResult(url=input.url)

        def screenshot(self, context, input):
            return tools.BetaScreenshotResult(data=screenshot())

        def left_click(self, context, input):
            browser.tap(input.target.x, input.target.y)

        def double_click(self, context, input):
            double_click(input.target.x, input.target.y)

        def mouse_move(self, context, input):
            mouse("Moved", input.target.x, input.target.y)

        def left_click_drag(self, context, input):
            drag((input.from_.x, input.from_.y), (input.target.x, input.target.y))

        def scroll(self, context, input):
            turn_wheel(input.target.x, input.target.y, input.scroll_direction, input.scroll_amount)

        def zoom(self, context, input):
            return tools.BetaScreenshotResult(data=screenshot(input.region))

    # It starts on a blank page, and is told where to go.
    run_toolset(Tab())


def agents_sdk():
    import agents

    class Desktop(agents.Computer):
        def screenshot(self):
            return screenshot()

        def click(self, x, y, button):
            browser.tap(x, y)

        def double_click(self, x, y):
            double_click(x, y)

        def move(self, x, y):
            mouse("Moved", x, y)

        def drag(self, path):
            drag(*path)

        def scroll(self, x, y, scroll_x, scroll_y):
            scroll(x, y, scroll_x, scroll_y)

        type = wait = keypress = None

    agents.set_tracing_disabled(True)
    browser.open(url)
    agent = agents.Agent(name="clicker", model="gpt-5.6", tools=[agents.ComputerTool(Desktop())])
    agents.Runner.run_sync(agent, TASK, max_turns=40)


globals()[loop]()
browser.close()
