"""Run optotype beside its peers, and write the tables into docs/speed.md.

`.ci/acceptance peers` installs what this needs, and runs it. It works on Linux only.
"""

import argparse
import importlib.metadata
import json
import platform
import re
import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "speed.md"
MODULES = ROOT / "target" / "peers" / "node_modules"
IMAGE_PEERS = ["pillow", "opencv-python-headless", "pyvips-binary", "pyspng", "simplejpeg", "cykooz-resizer"]


def machine(packages: list[str], node_packages: list[str]) -> str:
    """Say where and with what a table was measured."""
    about = Path("/proc/cpuinfo").read_text()
    names = re.findall(r"model name\s*: (.*)", about) or [platform.machine()]
    vectors = next((name for flag, name in [("avx512f", "AVX-512"), ("avx2", "AVX2")] if flag in about), "no AVX2")
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in packages)
    for name in node_packages:
        versions += f", {name} {json.loads((MODULES / name / 'package.json').read_text())['version']}"
    rust = subprocess.run(["rustc", "--version"], capture_output=True, text=True, check=True).stdout.split()[1]
    return f"Measured on {datetime.now(UTC):%Y-%m-%d}, on {len(names)} cores of {names[0]} ({vectors}), with Rust {rust}, {versions}."


def publish(section: str, text: str) -> None:
    """Replace one generated section of the page."""
    print(text, flush=True)
    between = re.compile(f"(<!-- {section} -->\n).*?(<!-- end -->)", re.DOTALL)
    PAGE.write_text(between.sub(lambda found: f"{found[1]}{text}\n{found[2]}", PAGE.read_text()))


def measure_images(binary: Path, scratch: Path) -> None:
    """Capture the screenshots, and time them on one core and on two."""
    import desktops
    import frames
    import images
    import screenshots
    import timing

    sets = {"Web pages": screenshots.capture(MODULES, scratch), "Desktops": desktops.capture(scratch)}
    publish("images", f"{images.on_one_core(binary, sets, MODULES, scratch)}\n\n{machine(IMAGE_PEERS, ['sharp'])}")
    publish("two-cores", images.on_two_cores(sets, MODULES, scratch))
    with timing.on_cores(1):
        publish("frames", frames.measure(sets["Desktops"]))


def main() -> None:
    """Measure the sections that were asked for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["images", "model"])
    parser.add_argument("--binary", type=Path, default=ROOT / "target" / "release" / "optotype")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.only != "model":
            measure_images(arguments.binary, Path(scratch))
        if arguments.only != "images":
            import model

            tables = model.measure(arguments.binary, Path(scratch))
            publish("model", f"{tables}\n\n{machine(['torch', 'transformers'], [])}")


if __name__ == "__main__":
    main()
