"""The builds that are compared: a binary, and a Python that has the module."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAST_RELEASE = "f8a9749"


@dataclass(frozen=True)
class Build:
    """One version of optotype."""

    name: str
    binary: Path
    python: Path | None


def of_revision(revision: str) -> Build:
    """Build a commit's binary and module under target/builds, unless that has been done."""
    name = ["git", "rev-parse", "--short=7", "--verify", "--quiet", f"{revision}^{{commit}}"]
    commit = subprocess.run(name, cwd=ROOT, capture_output=True, text=True, check=False).stdout.strip()
    if not commit:
        sys.exit(f"`{revision}` is neither a binary nor a commit of this repository")
    folder = ROOT / "target" / "builds" / commit
    source, python, done = folder / "source", folder / "python" / "bin" / "python", folder / "done"
    if not done.exists():
        source.mkdir(parents=True, exist_ok=True)
        steps: list[list[str | Path]] = [
            ["git", "-C", ROOT, "archive", "--output", folder / "source.tar", commit],
            ["tar", "--extract", "--file", folder / "source.tar"],
            ["cargo", "build", "--release", "--locked"],
            [sys.executable, "-m", "venv", folder / "python"],
            [python, "-m", "pip", "install", "--quiet", "."],
        ]
        # In a shared target folder, Cargo could take one checkout's crates for the other's.
        variables = os.environ | {"CARGO_TARGET_DIR": str(folder)}
        for step in steps:
            subprocess.run(step, cwd=source, env=variables, stdout=sys.stderr, check=True)
        done.touch()
    return Build(commit, folder / "release" / "optotype", python)
