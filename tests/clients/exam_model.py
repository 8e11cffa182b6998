"""A hosted model's stand-in, which takes the exam from the images that a client sends it.

It streams Gemini's generateContent and OpenAI's Responses and Chat Completions, on loopback.
"""

import base64
import io
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from examinee import reply
from PIL import Image


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for child in value.values() if isinstance(value, dict) else value:
            yield from strings_in(child)


def since_own_turn(messages):
    """The strings that came after the model last spoke."""
    own = [
        index
        for index, message in enumerate(messages)
        if message.get("role") in ("model", "assistant") or message.get("type", "").endswith("_call")
    ]
    return list(strings_in(messages[own[-1] + 1 :])) if own else []


def image_in(text):
    encoded = re.fullmatch(r"(?:data:image/\w+;base64,)?((?:iVBORw0|/9j/|UklGR)[\w+/=]+)", text)
    return encoded and Image.open(io.BytesIO(base64.b64decode(encoded[1])))


class Model(ThreadingHTTPServer):
    def __init__(self, optotype):
        super().__init__(("127.0.0.1", 0), Handler)
        self.optotype = optotype
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.sizes_seen = []

    def move(self, messages):
        """A tool's name and its arguments, or None and the last words."""
        strings = since_own_turn(messages)
        images = [image for image in map(image_in, strings) if image]
        for text in strings:
            if "The exam has ended" in text:
                return None, text
            if re.search(r"Question \d+\.", text):
                self.sizes_seen += [image.size for image in images]
                return "answer", {"text": reply(self.optotype, text, images[-1]) if images else "NO IMAGE"}
        return (None, f"This is no question: {strings}") if strings else ("start_exam", {"model": "a script"})


def offered(tools, name):
    """The client's own name for one of the exam's tools."""
    return next(text for text in strings_in(tools) if re.fullmatch(rf"\w*optotype_+{name}", text))


def gemini(model, request, _call_id):
    name, said = model.move(request["contents"])
    part = {"functionCall": {"name": offered(request["tools"], name), "args": said}} if name else {"text": said}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def chat(model, request, call_id):
    # A request with no tools asks for the conversation's title.
    name, said = model.move(request["messages"]) if request.get("tools") else (None, "Eye exam")
    delta = {"content": said}
    if name:
        function = {"name": offered(request["tools"], name), "arguments": json.dumps(said)}
        delta = {"tool_calls": [{"index": 0, "id": call_id, "type": "function", "function": function}]}
    return [{"choices": [{"index": 0, "delta": delta, "finish_reason": "tool_calls" if name else "stop"}]}]


def responses(model, request, call_id):
    name, said = model.move(request["input"])
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": said}]}
    if name:
        # Codex's default model is offered MCP tools only from JavaScript.
        code = f"""
            const result = await tools.mcp__optotype__{name}({json.dumps(said)});
            for (const block of result.content) block.type == "image" ? image(block) : text(block.text);
        """
        item = {"type": "custom_tool_call", "call_id": call_id, "name": "exec", "input": code}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": call_id}},
    ]


ROUTES = {":streamGenerateContent": gemini, "/chat/completions": chat, "/responses": responses}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        respond = next((respond for path, respond in ROUTES.items() if path in self.path), None)
        if not respond:
            return self.send_error(404)
        events = respond(self.server, json.loads(body), f"call_{len(body)}")
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())

    def do_CONNECT(self):
        """It is also the client's proxy, so that nothing leaves this machine."""
        self.send_error(403, f"{self.path} is not served")

    def log_request(self, *_):
        pass
