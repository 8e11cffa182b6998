"""Stock browser-use. It prints its answer as the last line, as an experiment's arm must."""

import argparse
import asyncio
import json
import os
import shutil

for name in ["CLOUD_SYNC", "VERSION_CHECK", "CLOUD_HINTS", "CALCULATE_COST"]:
    os.environ[f"BROWSER_USE_{name}"] = "false"
os.environ |= {"ANONYMIZED_TELEMETRY": "false", "BROWSER_USE_DISABLE_EXTENSIONS": "1"}

from browser_use import Agent, Browser, ChatAnthropic, ChatOpenAI

parser = argparse.ArgumentParser()
parser.add_argument("model")
parser.add_argument("url")
parser.add_argument("--task", default="Click what you are shown.")
parser.add_argument("--scale", type=int, default=1)
parser.add_argument("--max-edge", type=int)
arguments = parser.parse_args()

browser = Browser(
    executable_path=shutil.which("chromium"),
    headless=True,
    chromium_sandbox=False,
    enable_default_extensions=False,
    captcha_solver=False,
    viewport={"width": 1280, "height": 800},
    device_scale_factor=arguments.scale,
    # Its blank page would fetch a logo.
    args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"],
)
client = ChatAnthropic if arguments.model.startswith("claude") else ChatOpenAI
agent = Agent(
    task=f"Open {arguments.url} first. {arguments.task}",
    llm=client(model=arguments.model),
    browser=browser,
    llm_screenshot_size=(arguments.max_edge, arguments.max_edge * 800 // 1280) if arguments.max_edge else None,
)
history = asyncio.run(agent.run(max_steps=30))
print(json.dumps({"answer": history.final_result() or "", "steps": history.number_of_steps()}))
