"""A script takes the exam through the official MCP SDK, in a client that shrinks images to 1024 px.

Usage: exam.py OPTOTYPE (stdio | URL) MODE. It prints the last result.
"""

import asyncio
import base64
import io
import sys

from examinee import reply
from mcp import Client, StdioServerParameters
from mcp_types import Implementation
from PIL import Image

OPTOTYPE, ADDRESS, MODE = sys.argv[1:]


def shrunk(data):
    image = Image.open(io.BytesIO(base64.b64decode(data)))
    image.thumbnail((1024, 1024))
    return image


async def main():
    server = (
        StdioServerParameters(command=OPTOTYPE, args=["exam", "mcp", "--seed", "1"]) if ADDRESS == "stdio" else ADDRESS
    )
    async with Client(server, mode=MODE, client_info=Implementation(name="sdk-examinee", version="1")) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["start_exam", "answer"]
        assert all(tool.annotations.read_only_hint and tool.output_schema is None for tool in tools)
        [prompt] = (await client.list_prompts()).prompts
        assert "start_exam" in (await client.get_prompt(prompt.name)).messages[0].content.text

        result = await client.call_tool("start_exam")
        while len(result.content) == 2:
            question, image = result.content
            result = await client.call_tool("answer", {"text": reply(OPTOTYPE, question.text, shrunk(image.data))})
        assert not result.is_error
        print(result.content[0].text)


asyncio.run(main())
