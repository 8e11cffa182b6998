"""The resize path against the libraries that agents use for it."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PIL import Image
from pipelines import EDGE, SUFFIXES, Pipeline, between_files, peers_on, with_optotype
from screenshots import Screenshot
from timing import in_turns, medians, on_cores

CASES = [("PNG", "JPEG"), ("PNG", "PNG"), ("JPEG", "JPEG")]
US = "optotype"
# Screenshots, by what they show.
Sets = dict[str, list[Screenshot]]


@dataclass(frozen=True)
class Batch:
    """Files to be shrunk to one kind. Each contender writes into a folder of its own."""

    files: list[Path]
    kind: str
    scratch: Path

    def targets(self, name: str) -> list[Path]:
        """List the files that a contender makes."""
        return [self.scratch / name / f"{file.stem}{SUFFIXES[self.kind]}" for file in self.files]

    def by_pipeline(self, name: str, pipeline: Pipeline) -> float:
        """Run it in a process that has already started, and give its seconds from bytes to bytes."""
        (self.scratch / name).mkdir(exist_ok=True)
        pairs = zip(self.files, self.targets(name), strict=True)
        return sum(pipeline(file, self.kind, target) for file, target in pairs)

    def by_command(self, binary: Path) -> None:
        """Run it on one thread, start of the process and all."""
        flags = ["--max-edge", EDGE, "--threads", 1, "--format", self.kind, "--out-dir", self.scratch / US]
        words = [str(word) for word in [binary, "shrink", *self.files, *flags]]
        subprocess.run(words, stdout=subprocess.DEVNULL, check=True)

    def jobs(self, pipelines: dict[str, Pipeline]) -> list[Callable[[], float]]:
        """Give a run by each."""
        return [partial(self.by_pipeline, name, pipeline) for name, pipeline in pipelines.items()]


def against_pillows(ours: list[Path], pillows: list[Path]) -> str:
    """Say how our files compare with Pillow's."""
    pairs = list(zip(ours, pillows, strict=True))
    if all(our.read_bytes() == their.read_bytes() for our, their in pairs):
        return "the same bytes"
    if any(Image.open(our).tobytes() != Image.open(their).tobytes() for our, their in pairs):
        return "**other pixels**"
    our_bytes, their_bytes = (sum(file.stat().st_size for file in files) for files in (ours, pillows))
    return f"the same pixels, in {our_bytes / their_bytes:.2f} times the bytes"


def table(peers: list[str], sets: Sets, scratch: Path, seconds_for: Callable[[Batch], list[float]]) -> str:
    """Give a row for each set and case. `seconds_for` times each peer, and then us."""
    lines = [
        f"| Frames | In, out | {' | '.join(peers)} | {US} | Times the fastest peer | Against Pillow |",
        f"|---|---|{'--:|' * (len(peers) + 2)}---|",
    ]
    for shown, shots in sets.items():
        for source, kind in CASES:
            batch = Batch([shot.png if source == "PNG" else shot.jpeg for shot in shots], kind, scratch)
            seconds = seconds_for(batch)
            ratio = min(seconds[:-1]) / seconds[-1]
            times = " | ".join(f"{1000 * taken / len(shots):.1f}" for taken in seconds)
            likeness = against_pillows(batch.targets(US), batch.targets("Pillow"))
            lines.append(f"| {shown} | {source}, {kind} | {times} | **{ratio:.2f}** | {likeness} |")
    return "\n".join(lines)


def on_one_core(binary: Path, sets: Sets, modules: Path, scratch: Path) -> str:
    """Give the table from file to file, for our command."""
    with on_cores(1), peers_on(1, modules) as peers:

        def seconds_for(batch: Batch) -> list[float]:
            return in_turns([*batch.jobs(peers), partial(batch.by_command, binary)])

        return table(list(peers), sets, scratch, seconds_for)


def on_two_cores(sets: Sets, modules: Path, scratch: Path) -> str:
    """Give the table from bytes to bytes, a frame at a time, for our Python module."""
    with on_cores(2), peers_on(2, modules) as peers:
        everyone = {**peers, US: between_files(with_optotype)}
        return table(list(peers), sets, scratch, lambda batch: medians(batch.jobs(everyone)))
