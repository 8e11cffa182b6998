"""Writes PNGs and WebPs in every EXIF orientation, and what Pillow shows for each. Usage: pillow_turned.py CHART."""

import struct
import sys
import zlib
from pathlib import Path

from PIL import Image, ImageOps

chart = Image.open(sys.argv[1]).convert("RGB").resize((60, 90))
Path("in").mkdir()
Path("expected").mkdir()
END_BYTES = 12


def with_exif_at_the_end(name, exif):
    chart.save(name)
    file = Path(name).read_bytes()
    chunk = b"eXIf" + exif
    framed = struct.pack(">I", len(exif)) + chunk + struct.pack(">I", zlib.crc32(chunk))
    Path(name).write_bytes(file[:-END_BYTES] + framed + file[-END_BYTES:])


for orientation in range(1, 9):
    exif = Image.Exif()
    exif[0x0112] = orientation
    for mode in ["RGB", "RGBA", "P"]:
        chart.convert(mode).save(f"in/{mode}{orientation}.png", exif=exif)
    chart.save(f"in/webp{orientation}.webp", exif=exif, lossless=True)
    with_exif_at_the_end(f"in/after{orientation}.png", exif.tobytes().removeprefix(b"Exif\0\0"))
    with_exif_at_the_end(f"in/labelled{orientation}.png", exif.tobytes())

for file in Path("in").iterdir():
    ImageOps.exif_transpose(Image.open(file)).convert("RGB").save(f"expected/{file.stem}.png")
