"""Asks through the vendors' own clients at once, each with a short time-out, and prints the replies. Usage: ORIGIN."""

import sys
from concurrent.futures import ThreadPoolExecutor

import anthropic
import ollama
import openai
from google import genai

SECONDS = 3
origin = sys.argv[1].rstrip("/")
options = {"api_key": "none", "timeout": SECONDS, "max_retries": 0}
claude = anthropic.Anthropic(base_url=origin, **options)
gpt = openai.OpenAI(base_url=f"{origin}/v1", **options)
gemini = genai.Client(api_key="none", http_options={"base_url": origin, "timeout": 1000 * SECONDS})
local = ollama.Client(origin, timeout=SECONDS)
asked = {"model": "m", "messages": [{"role": "user", "content": "Well?"}]}


def claude_streamed():
    with claude.messages.stream(max_tokens=9, **asked) as stream:
        return stream.get_final_text()


def interaction_streamed():
    events = gemini.interactions.create(model="m", input="Well?", stream=True)
    return "".join(event.delta.text for event in events if event.event_type == "step.delta")


def over_a_socket():
    with gpt.responses.connect() as connection:
        connection.response.create(model="m", input="Well?")
        return next(event.text for event in connection if event.type == "response.output_text.done")


calls = [
    claude_streamed,
    interaction_streamed,
    over_a_socket,
    lambda: claude.messages.create(max_tokens=9, **asked).content[0].text,
    lambda: gpt.responses.create(model="m", input="Well?").output_text,
    lambda: "".join(it.choices[0].delta.content or "" for it in gpt.chat.completions.create(stream=True, **asked)),
    lambda: "".join(it.text for it in gemini.models.generate_content_stream(model="m", contents="Well?")),
    lambda: "".join(it.message.content for it in local.chat(stream=True, **asked)),
]
with ThreadPoolExecutor(len(calls)) as pool:
    print(*pool.map(lambda call: call(), calls))
