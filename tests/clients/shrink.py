"""An agent's resize code, as people write it with Pillow. Usage: shrink.py IN OUT EDGE [FAULT]."""

import sys

from PIL import Image, ImageOps

source, target, edge, *faults = sys.argv[1:]
image = Image.open(source).convert("RGB")
limit = int(edge) * (3 if "scale" in faults else 1)
if "pad" in faults:
    image = ImageOps.pad(image, (limit, limit))
image.thumbnail((limit, limit), Image.Resampling.LANCZOS)
image.save(target, quality=4 if "coarse" in faults else 70)
