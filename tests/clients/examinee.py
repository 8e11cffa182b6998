"""A script that answers the exam's questions from an image's pixels."""

import json
import subprocess
import tempfile

LEAST_PX = 5.5


def reply(optotype, question, image):
    with tempfile.TemporaryDirectory() as folder:
        file = f"{folder}/seen.png"
        image.save(file, compress_level=1)
        inspected = subprocess.run([optotype, "inspect", file, "--json"], check=False, capture_output=True)
    seen = json.loads(inspected.stdout)
    if "coordinates" in question:
        return "\n".join(f"{it['label']}: ({it['x']:.1f}, {it['y']:.1f})" for it in seen["markers"])
    px_per_pt = image.width / float(seen["chart"]["screen"].split("x")[0])
    return "\n".join(line["text"] if line["pt"] * px_per_pt >= LEAST_PX else "?" for line in seen["lines"])
