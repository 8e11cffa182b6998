"""Writes JPEGs and WebPs of every kind into sound/, and cut copies that Pillow refuses into damaged/.

Usage: pillow_damaged.py CHART
"""

import io
import random
import sys
from pathlib import Path
from typing import Any

from PIL import Image

KINDS: dict[str, tuple[str, dict[str, Any]]] = {
    "baseline.jpg": ("RGB", {}),
    "progressive.jpg": ("RGB", {"progressive": True}),
    "full-chroma.jpg": ("RGB", {"progressive": True, "subsampling": 0, "quality": 90}),
    "restarts.jpg": ("RGB", {"progressive": True, "restart_marker_blocks": 3}),
    "grey.jpg": ("L", {"progressive": True}),
    "cmyk.jpg": ("CMYK", {}),
    "halved-cmyk.jpg": ("CMYK", {"subsampling": 1}),
    "rgb.jpg": ("RGB", {"keep_rgb": True, "comment": "a comment"}),
    "lossy.webp": ("RGB", {}),
    "lossless.webp": ("RGB", {"lossless": True}),
    "extended.webp": ("RGB", {"xmp": b"odd"}),
}


def is_refused(file: bytes) -> bool:
    try:
        Image.open(io.BytesIO(file)).load()
    except OSError:
        return True
    return False


chart = Image.open(sys.argv[1]).resize((201, 149))
draws = random.Random(1)
Path("sound").mkdir()
Path("damaged").mkdir()
for name, (mode, options) in KINDS.items():
    sound = Path("sound", name)
    chart.convert(mode).save(sound, **options)
    whole = sound.read_bytes()
    Path("sound", f"followed-{name}").write_bytes(whole + b"other data")
    if name.endswith(".jpg"):
        # Some cameras pad the last scan.
        Path("sound", f"padded-{name}").write_bytes(whole[:-2] + bytes(5) + whole[-2:])
    for number in range(40):
        place = draws.randrange(100, len(whole) - 20)
        cut = whole[:place] + whole[place + draws.choice([1, 16]) :]
        if is_refused(cut):
            Path("damaged", f"{number}-{name}").write_bytes(cut)
