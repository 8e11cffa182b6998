"""Asks for marker K of chart.png by Gemini's Interactions and OpenAI's WebSocket, and prints each point. Usage: ORIGIN."""

import base64
import json
import sys
from pathlib import Path

import openai
from google import genai

QUESTION = "Point at marker K."
POINT = {"type": "object", "properties": {"x": {"type": "integer"}, "y": {"type": "integer"}}, "required": ["x", "y"]}
CLICK = {"type": "function", "name": "click", "parameters": POINT}
origin = sys.argv[1]
data = base64.b64encode(Path("chart.png").read_bytes()).decode()


def show(point):
    print([point["x"], point["y"]])


gemini = genai.Client(api_key="none", http_options={"base_url": origin})
image = {"type": "image", "mime_type": "image/png", "data": data}
asked = {"model": "m", "input": [{"type": "text", "text": QUESTION}, image]}
as_json = {"type": "text", "mime_type": "application/json", "schema": POINT}
show(json.loads(gemini.interactions.create(**asked, response_format=as_json).output_text))
events = gemini.interactions.create(**asked, response_format=as_json, stream=True)
show(json.loads("".join(event.delta.text for event in events if event.event_type == "step.delta")))
events = gemini.interactions.create(**asked, tools=[CLICK], stream=True)
show(json.loads("".join(event.delta.arguments for event in events if event.event_type == "step.delta")))
first = gemini.interactions.create(**asked, tools=[CLICK])
show(first.steps[0].arguments)
result = {"type": "function_result", "call_id": first.steps[0].id, "name": "click", "result": [image]}
last = gemini.interactions.create(model="m", input=[result], tools=[CLICK], previous_interaction_id=first.id)
assert last.status == "completed", last


def completed(connection, **request):
    connection.response.create(model="m", tools=[CLICK], **request)
    event = next(event for event in connection if event.type in ("response.completed", "error"))
    assert getattr(event, "stream_id", None) == request.get("stream_id")
    return event.response


parts = [
    {"type": "input_text", "text": QUESTION},
    {"type": "input_image", "image_url": f"data:image/png;base64,{data}"},
]
messages = [{"role": "user", "content": parts}]
with openai.OpenAI(api_key="none", base_url=f"{origin}/v1").responses.connect() as connection:
    show(json.loads(completed(connection, input=messages, stream_id="lane").output[0].arguments))
    warm = completed(connection, input=messages, generate=False)
    show(json.loads(completed(connection, input=[], previous_response_id=warm.id).output[0].arguments))
