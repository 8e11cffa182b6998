"""Streams one reply through OpenAI's client (a) or Anthropic's (b), and passes if it clicks at 7."""

import json
import sys

messages = [{"role": "user", "content": "Click."}]
if sys.argv[1] == "a":
    import openai

    pieces = openai.OpenAI().chat.completions.create(model="gpt-5", messages=messages, stream=True)
    arguments = json.loads("".join(piece.choices[0].delta.tool_calls[0].function.arguments for piece in pieces))
else:
    import anthropic

    with anthropic.Anthropic().messages.stream(model="claude-sonnet-4-5", max_tokens=99, messages=messages) as stream:
        arguments = stream.get_final_message().content[0].input
print(json.dumps({"passed": arguments == {"x": 7}}))
