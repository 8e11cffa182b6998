"""Run optotype beside its peers and its last release, and write every table of docs/speed.md.

`.ci/acceptance peers` installs what this needs, and runs it. It works on Linux only.
"""

import argparse
import importlib.metadata
import json
import platform
import re
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "speed.md"
RESULTS = ROOT / "docs" / "results.md"
ROWS_WITH_AN_AIM = {"agent", "calibrate", "inspect", "bench"}
MODULES = ROOT / "target" / "peers" / "node_modules"
IMAGE_PEERS = ["pillow", "opencv-python-headless", "pyvips-binary", "pyspng", "simplejpeg", "cykooz-resizer"]


def machine(packages: list[str], node_packages: list[str]) -> str:
    """Say where and with what a table was measured."""
    about = Path("/proc/cpuinfo").read_text()
    names = re.findall(r"model name\s*: (.*)", about) or [platform.machine()]
    vectors = next((name for flag, name in [("avx512f", "AVX-512"), ("avx2", "AVX2")] if flag in about), "no AVX2")
    rust = subprocess.run(["rustc", "--version"], capture_output=True, text=True, check=True).stdout.split()[1]
    versions = [f"Rust {rust}", *(f"{name} {importlib.metadata.version(name)}" for name in packages)]
    for name in node_packages:
        versions.append(f"{name} {json.loads((MODULES / name / 'package.json').read_text())['version']}")
    cores = f"{len(names)} cores of {names[0]} ({vectors})"
    return f"Measured on {datetime.now(UTC):%Y-%m-%d}, on {cores}, with {', '.join(versions)}."


def publish(section: str, text: str, page: Path = PAGE) -> None:
    """Replace one generated section of a page."""
    print(text, flush=True)
    between = re.compile(f"(<!-- {section} -->\n).*?(<!-- end -->)", re.DOTALL)
    rewritten, places = between.subn(lambda found: f"{found[1]}{text}\n{found[2]}", page.read_text())
    if not places:
        sys.exit(f"{page} has no place for this table; add `<!-- {section} -->` and `<!-- end -->`")
    page.write_text(rewritten)


def publish_commands(table: str, measured: str) -> None:
    """Put the rows that have an aim on the page about speed, and the others among the results."""
    lines = table.splitlines()
    heading, rows = lines[:4], lines[4:]
    aimed = [row for row in rows if row.split()[1] in ROWS_WITH_AN_AIM]
    others = [row for row in rows if row not in aimed]
    for page, part in [(PAGE, aimed), (RESULTS, others)]:
        if part:
            publish("commands", "\n".join([*heading, *part, "", measured]), page)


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


def measure_model(binary: Path, scratch: Path) -> None:
    """Time the embedded model."""
    import model

    publish("model", f"{model.measure(binary, scratch)}\n\n{machine(['torch', 'transformers'], [])}")


def measure_commands(binary: Path, flags: list[str]) -> None:
    """Time whole commands. A row that failed is published as such, and then fails the run."""
    command = [sys.executable, "-B", str(ROOT / "benches" / "commands" / "measure.py"), "--binary", str(binary)]
    table = ""
    with subprocess.Popen([*command, *flags], stdout=subprocess.PIPE, text=True) as measuring:
        for line in measuring.stdout or []:
            print(line, end="", file=sys.stderr)
            table += line
    if "\n|" in table:
        publish_commands(table, machine([], []))
    if measuring.returncode:
        sys.exit(measuring.returncode)


def main() -> None:
    """Measure the sections that were asked for."""
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to benches/commands/measure.py.")
    parser.add_argument("--only", choices=["images", "model", "commands"])
    parser.add_argument("--binary", type=Path, default=ROOT / "target" / "release" / "optotype")
    arguments, for_commands = parser.parse_known_args()
    if for_commands and arguments.only != "commands":
        parser.error(f"`{' '.join(for_commands)}` needs --only commands")
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.only in (None, "images"):
            measure_images(arguments.binary, Path(scratch))
        if arguments.only in (None, "model"):
            measure_model(arguments.binary, Path(scratch))
        if arguments.only in (None, "commands"):
            measure_commands(arguments.binary, for_commands)


if __name__ == "__main__":
    main()
