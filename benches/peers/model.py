"""The embedded model against transformers on PyTorch: the same image, prompt and cores."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image

MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
EDGES = [512, 1024, 1536]


def first_row(file: Path) -> Any:
    """Read the one row of a one-call run."""
    return json.loads(file.read_text().splitlines()[0])


def measure(binary: Path, scratch: Path) -> str:
    """Time one reading call at each edge, from the image's bytes to the last token."""
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    processor = transformers.AutoProcessor.from_pretrained(MODEL)
    # It resizes with Pillow, as the model was trained and as we do.
    processor.image_processor = transformers.AutoImageProcessor.from_pretrained(MODEL, backend="pil")
    model = transformers.AutoModelForImageTextToText.from_pretrained(MODEL, dtype=torch.float32)

    def generate(image: Path, prompt: str, edge: int, most: int) -> tuple[int, list[int]]:
        chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]}]
        text = processor.apply_chat_template(chat, add_generation_prompt=True)
        images = [Image.open(image).convert("RGB")]
        inputs = processor(text=text, images=images, size={"longest_edge": edge}, return_tensors="pt")
        output = model.generate(**inputs, do_sample=False, max_new_tokens=most, use_cache=True)
        return inputs["pixel_values"].shape[1], output[0, inputs["input_ids"].shape[1] :].tolist()

    lines = ["| Max edge | Tiles | Tokens out | PyTorch, s | optotype, s | Share of PyTorch's time | Same reply |"]
    lines.append("|--:|--:|--:|--:|--:|--:|---|")
    for edge in EDGES:
        run = scratch / f"run-{edge}"
        flags = ["--charts", "1", "--max-edge", str(edge), "--out", str(run)]
        subprocess.run([binary, "calibrate", *flags], capture_output=True, check=True)
        reply, image = (
            first_row(run / "trials.jsonl")["reply"],
            run / "images" / first_row(run / "images.jsonl")["file"],
        )
        prompt = json.loads((run / "run.json").read_text())["setup"]["questions"][0]["prompt"]
        count = reply["usage"]["output_tokens"]
        if edge == EDGES[0]:
            # PyTorch maps its weights lazily, and that is loading, which neither side is charged for.
            generate(image, prompt, edge, 2)
        started = time.perf_counter()
        tiles, tokens = generate(image, prompt, edge, count)
        seconds = time.perf_counter() - started
        same = len(tokens) == count and processor.decode(tokens, skip_special_tokens=True).strip() == reply["text"]
        figures = f"{seconds:.1f} | {reply['seconds']:.1f} | {reply['seconds'] / seconds:.2f}"
        lines.append(f"| {edge} | {tiles} | {count} | {figures} | {'yes' if same else '**no**'} |")
    return "\n".join(lines)
