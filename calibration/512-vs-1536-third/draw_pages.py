"""Draws the thin-text and plot pages of 512-vs-1536-third.toml, and writes their tasks.

It needs Pillow, and DejaVu Sans ExtraLight among the system's fonts.
"""

import random
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

HERE = Path(__file__).parent
INTER = HERE.parent.parent / "targets/fonts/Inter-Regular.otf"
PAGES_IN_A_STRATUM = 10
SCALE = 3
WIDTH = 408
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug"]
AXIS_SPAN = 50
GRID_STEP = 2
PAGE = """<!DOCTYPE html><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>Probe</title><body style="margin:0;padding:22px 16px"><img src="panel.png" width="408">
"""


def thin_text(digits: str) -> Image.Image:
    panel = Image.new("RGB", (WIDTH * SCALE, 118 * SCALE), "#0f172a")
    font = ImageFont.truetype("DejaVuSans-ExtraLight.ttf", 13 * SCALE)
    ImageDraw.Draw(panel).text((panel.width / 2, panel.height / 2), digits, "#ef4444", font, anchor="mm")
    return panel


def plot(lowest: int, values: list[int]) -> Image.Image:
    panel = Image.new("RGB", (WIDTH * SCALE, 240 * SCALE), "white")
    draw = ImageDraw.Draw(panel)
    font = ImageFont.truetype(INTER, 9 * SCALE)
    left, right, bottom = 36 * SCALE, 400 * SCALE, 212 * SCALE

    def height_of(value: int) -> int:
        return bottom - (value - lowest) * 4 * SCALE

    for value in range(lowest, lowest + AXIS_SPAN + 1, GRID_STEP):
        is_labelled = value % 10 == 0
        draw.line([(left, height_of(value)), (right, height_of(value))], "#94a3b8" if is_labelled else "#e2e8f0", 2)
        if is_labelled:
            draw.text((left - 4 * SCALE, height_of(value)), str(value), "#334155", font, anchor="rm")

    points = [(left + (24 + 45 * month) * SCALE, height_of(value)) for month, value in enumerate(values)]
    draw.line(points, "#2563eb", SCALE)
    for name, point in zip(MONTHS, points, strict=True):
        draw.circle(point, 2 * SCALE, "#2563eb")
        draw.text((point[0], bottom + 6 * SCALE), name, "#334155", font, anchor="mt")
    return panel


def task(stratum: str, number: int, panel: Image.Image, instruction: str, answer: str) -> str:
    site = HERE / f"{stratum}-{number}"
    site.mkdir(exist_ok=True)
    (site / "index.html").write_text(PAGE)
    panel.save(site / "panel.png", optimize=True)
    return f"""
[[task]]
id = "{stratum}.{number}"
stratum = "{stratum}"
site = "{site.name}"
instruction = "{instruction}"
checks = [{{ answer_word = "{answer}" }}]
pixels_only = ["{answer}"]
"""


def main() -> None:
    draws = random.Random(3)
    tasks = "# Written by draw_pages.py.\nformat = 1\n"
    # Each plot has an axis of its own, so no two answers are the same.
    axes = draws.sample(range(1100, 9900, 100), PAGES_IN_A_STRATUM)
    for number, lowest in enumerate(axes, start=1):
        digits = "".join(draws.choices("23456789", k=6))
        tasks += task("thin", number, thin_text(digits), "Tell me the number shown in the picture.", digits)

        values = [lowest + draws.randrange(GRID_STEP, AXIS_SPAN, GRID_STEP) for _ in MONTHS]
        month = draws.randrange(len(MONTHS))
        question = f"Tell me the plot's value for {MONTHS[month]}. It is an even number. Give one number only."
        tasks += task("plot", number, plot(lowest, values), question, str(values[month]))
    (HERE / "drawn.toml").write_text(tasks)


if __name__ == "__main__":
    main()
