"""The embedded model against transformers on PyTorch, and llama.cpp: the same image, prompt and cores."""

import dataclasses
import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any

import floor
import llama
import torch
import transformers
from llama import Call
from PIL import Image

MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
EDGES = [512, 1024, 1536]
HEADER = """\
| Max edge | Tiles | Tokens out | PyTorch, s | llama.cpp, s | optotype, s | Floor, s \
| Share of PyTorch's time | Share of llama.cpp's | Same reply as PyTorch |
|--:|--:|--:|--:|--:|--:|--:|--:|--:|---|"""


class PyTorch:
    """The reference implementation."""

    def __init__(self) -> None:
        self.processor = transformers.AutoProcessor.from_pretrained(MODEL)
        # It resizes with Pillow, as the model was trained and as we do.
        self.processor.image_processor = transformers.AutoImageProcessor.from_pretrained(MODEL, backend="pil")
        self.model = transformers.AutoModelForImageTextToText.from_pretrained(MODEL, dtype=torch.float32)

    def generate(self, call: Call) -> tuple[Any, list[int]]:
        """Give the tiles, and the reply's tokens."""
        chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": call.prompt}]}]
        text = self.processor.apply_chat_template(chat, add_generation_prompt=True)
        images = [Image.open(call.image).convert("RGB")]
        inputs = self.processor(text=text, images=images, size={"longest_edge": call.edge}, return_tensors="pt")
        output = self.model.generate(**inputs, do_sample=False, max_new_tokens=call.tokens_out, use_cache=True)
        return inputs["pixel_values"][0], output[0, inputs["input_ids"].shape[1] :].tolist()

    def decode(self, tokens: list[int]) -> str:
        """Give the text as a run stores it."""
        return str(self.processor.decode(tokens, skip_special_tokens=True)).strip()


def first_row(file: Path) -> Any:
    """Read the one row of a one-call run."""
    return json.loads(file.read_text().splitlines()[0])


def ask_ours(binary: Path, edge: int, run: Path) -> tuple[Call, Any]:
    """Give the call that a run of one chart made, and its reply."""
    flags = ["--charts", "1", "--max-edge", str(edge), "--out", str(run)]
    subprocess.run([binary, "calibrate", *flags], capture_output=True, check=True)
    reply = first_row(run / "trials.jsonl")["reply"]
    image = run / "images" / first_row(run / "images.jsonl")["file"]
    prompt = json.loads((run / "run.json").read_text())["setup"]["questions"][0]["prompt"]
    return Call(image, prompt, edge, reply["usage"]["input_tokens"], reply["usage"]["output_tokens"]), reply


def measure(binary: Path, scratch: Path) -> str:
    """Time one reading call at each edge, from the image's bytes to the last token."""
    cores = len(os.sched_getaffinity(0))
    peak = floor.measure_peak(cores, scratch)
    torch.set_num_threads(cores)
    pytorch = PyTorch()
    lines = [HEADER]
    for edge in EDGES:
        call, reply = ask_ours(binary, edge, scratch / f"run-{edge}")
        if edge == EDGES[0]:
            # PyTorch maps its weights lazily, and that is loading, which no side is charged for.
            pytorch.generate(dataclasses.replace(call, tokens_out=2))
        started = time.perf_counter()
        tiles, tokens = pytorch.generate(call)
        of_pytorch = time.perf_counter() - started
        of_llama = llama.fastest_seconds(MODEL, call, cores)
        ours = reply["seconds"]
        distinct_tiles = len({tile.numpy().tobytes() for tile in tiles})
        least = floor.seconds(pytorch.model, peak, distinct_tiles, call.tokens_in, call.tokens_out)
        is_same = len(tokens) == call.tokens_out and pytorch.decode(tokens) == reply["text"]
        cells = [str(edge), str(len(tiles)), str(call.tokens_out)]
        cells += [f"{seconds:.1f}" for seconds in (of_pytorch, of_llama, ours, least)]
        cells += [f"{ours / of_pytorch:.2f}", f"{ours / of_llama:.2f}", "yes" if is_same else "**no**"]
        lines.append(f"| {' | '.join(cells)} |")
    about_peak = f"{peak.operations / 1e9:.0f} GFLOP/s in 32 bits, and {peak.bytes_read / 1e9:.0f} GB/s from memory"
    return "\n".join([*lines, "", f"The floor is at this machine's measured peak: {about_peak}."])
