"""Asks `listen` for marker K through the official clients, and prints each point. Usage: official.py ORIGIN IMAGE."""

import base64
import json
import sys
from pathlib import Path

import anthropic
import openai

origin, data = sys.argv[1], base64.b64encode(Path(sys.argv[2]).read_bytes()).decode()
url, ask = f"data:image/png;base64,{data}", "Click marker K."
schema = {"type": "object", "properties": {"x": {"type": "integer"}, "y": {"type": "integer"}}, "required": ["x", "y"]}
gpt, claude = (
    openai.OpenAI(base_url=f"{origin}/v1", api_key="sk-secret-key"),
    anthropic.Anthropic(base_url=origin, api_key="sk-secret-key"),
)


def chat(streamed, tools):
    content = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": ask}]
    request = {"model": "gpt-4o", "messages": [{"role": "user", "content": content}]}
    request |= {"tools": [{"type": "function", "function": {"name": "click", "parameters": schema}}]} if tools else {}
    if streamed:
        with gpt.chat.completions.stream(**request) as stream:
            message = stream.get_final_completion().choices[0].message
    else:
        message = gpt.chat.completions.create(**request).choices[0].message
    return json.loads(message.tool_calls[0].function.arguments if tools else message.content)


def responses(streamed, tools):
    content = [{"type": "input_image", "image_url": url}, {"type": "input_text", "text": ask}]
    request = {"model": "gpt-4o", "input": [{"role": "user", "content": content}]}
    request |= {"tools": [{"type": "function", "name": "click", "parameters": schema}]} if tools else {}
    if streamed:
        with gpt.responses.stream(**request) as stream:
            response = stream.get_final_response()
    else:
        response = gpt.responses.create(**request)
    return json.loads(response.output[0].arguments if tools else response.output_text)


def messages(streamed, tools):
    content = [
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}},
        {"type": "text", "text": ask},
    ]
    request = {"model": "claude-opus-4-6", "max_tokens": 100, "messages": [{"role": "user", "content": content}]}
    request |= {"tools": [{"name": "click", "input_schema": schema}]} if tools else {}
    if streamed:
        with claude.messages.stream(**request) as stream:
            block = stream.get_final_message().content[0]
    else:
        block = claude.messages.create(**request).content[0]
    return block.input if tools else json.loads(block.text)


for api in [chat, responses, messages]:
    for streamed in [False, True]:
        print(json.dumps(api(streamed, tools=False)[0]["point"]))
        print(json.dumps(list(api(streamed, tools=True).values())))
