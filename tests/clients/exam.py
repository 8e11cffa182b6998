"""A script takes the exam through the official MCP SDK, in a client that shrinks images to 1024 px.

Usage: exam.py OPTOTYPE (stdio | URL). It prints the last result.
"""

import asyncio
import base64
import io
import json
import subprocess
import sys

from mcp import Client, StdioServerParameters
from mcp_types import Implementation
from PIL import Image

OPTOTYPE, ADDRESS = sys.argv[1:]
LEAST_PX = 5.5


def reply(question, data):
    image = Image.open(io.BytesIO(base64.b64decode(data)))
    image.thumbnail((1024, 1024))
    image.save("seen.png", compress_level=1)
    inspected = subprocess.run([OPTOTYPE, "inspect", "seen.png", "--json"], check=False, capture_output=True)
    seen = json.loads(inspected.stdout)
    if "coordinates" in question:
        return "\n".join(f"{it['label']}: ({it['x']:.1f}, {it['y']:.1f})" for it in seen["markers"])
    px_per_pt = image.width / float(seen["chart"]["screen"].split("x")[0])
    return "\n".join(line["text"] if line["pt"] * px_per_pt >= LEAST_PX else "?" for line in seen["lines"])


async def main():
    server = StdioServerParameters(command=OPTOTYPE, args=["exam", "mcp"]) if ADDRESS == "stdio" else ADDRESS
    async with Client(server, client_info=Implementation(name="sdk-examinee", version="1")) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["start_exam", "answer"]
        assert all(tool.annotations.read_only_hint and tool.output_schema is None for tool in tools)
        [prompt] = (await client.list_prompts()).prompts
        assert "start_exam" in (await client.get_prompt(prompt.name)).messages[0].content.text

        result = await client.call_tool("start_exam")
        while len(result.content) == 2:
            question, image = result.content
            result = await client.call_tool("answer", {"text": reply(question.text, image.data)})
        assert not result.is_error
        print(result.content[0].text)


asyncio.run(main())
