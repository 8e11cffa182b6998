"""Run optotype beside Pillow, OpenCV, libvips and PyTorch, and write the tables into docs/speed.md.

Needs Linux, GNU time, a release build, and: pillow opencv-python-headless pyvips[binary] torch torchvision
transformers num2words.
"""

import argparse
import importlib.metadata
import platform
import re
import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "speed.md"


def machine(packages: list[str]) -> str:
    """Say where and with what a table was measured."""
    about = Path("/proc/cpuinfo").read_text()
    names = re.findall(r"model name\s*: (.*)", about) or [platform.machine()]
    vectors = next((name for flag, name in [("avx512f", "AVX-512"), ("avx2", "AVX2")] if flag in about), "no AVX2")
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in packages)
    rust = subprocess.run(["rustc", "--version"], capture_output=True, text=True, check=True).stdout.split()[1]
    return f"Measured on {datetime.now(UTC):%Y-%m-%d}, on {len(names)} cores of {names[0]} ({vectors}), with Rust {rust}, {versions}."


def publish(section: str, text: str) -> None:
    """Replace one generated section of the page."""
    print(text, flush=True)
    between = re.compile(f"(<!-- {section} -->\n).*?(<!-- end -->)", re.DOTALL)
    PAGE.write_text(between.sub(lambda found: f"{found[1]}{text}\n{found[2]}", PAGE.read_text()))


def main() -> None:
    """Measure the sections that were asked for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["images", "model"])
    parser.add_argument("--binary", type=Path, default=ROOT / "target" / "release" / "optotype")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.only != "model":
            import images

            tables = images.measure(arguments.binary, Path(scratch))
            publish("images", f"{tables}\n\n{machine(['pillow', 'opencv-python-headless', 'pyvips-binary'])}")
        if arguments.only != "images":
            import model

            tables = model.measure(arguments.binary, Path(scratch))
            publish("model", f"{tables}\n\n{machine(['torch', 'transformers'])}")


if __name__ == "__main__":
    main()
