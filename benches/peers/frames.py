"""One frame that is held in memory, from Python, against the Pillow calls that it replaces."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import optotype
from PIL import Image
from pipelines import EDGE, resize_and_save
from screenshots import Screenshot
from timing import in_turns

# How a frame is made from a PNG's bytes, and how Pillow then takes it.
HOLDERS: dict[str, tuple[Callable[[bytes], Any], Callable[[Any], Image.Image]]] = {
    "a Pillow image": (lambda png: Image.open(io.BytesIO(png)).copy(), lambda image: image),
    "a NumPy array": (lambda png: np.array(Image.open(io.BytesIO(png))), Image.fromarray),
    "a PNG's bytes": (lambda png: png, lambda png: Image.open(io.BytesIO(png))),
}


def by_pillow(frame: Any, to_image: Callable[[Any], Image.Image], kind: str) -> bytes:
    """Resize and save."""
    return resize_and_save(to_image(frame), kind)


def measure(shots: list[Screenshot]) -> str:
    """Give the table."""
    lines = [
        "| Held as | Out | Pillow | optotype | Times as fast | For the least and most favourable frame |",
        "|---|---|--:|--:|--:|--:|",
    ]
    for name, (hold, to_image) in HOLDERS.items():
        for kind in ("JPEG", "PNG"):
            by_frame = []
            for shot in shots:
                frame = hold(shot.png.read_bytes())
                ours = partial(optotype.shrink, frame, EDGE, format=kind)
                by_frame.append(in_turns([partial(by_pillow, frame, to_image, kind), ours]))
            pillow_ms, our_ms = (1000 * sum(seconds) / len(shots) for seconds in zip(*by_frame, strict=True))
            ratios = [pillows / our for pillows, our in by_frame]
            cells = (
                f"{pillow_ms:.1f} | {our_ms:.1f} | **{pillow_ms / our_ms:.1f}** | {min(ratios):.1f}, {max(ratios):.1f}"
            )
            lines.append(f"| {name} | {kind} | {cells} |")
    return "\n".join(lines)
