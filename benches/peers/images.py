"""The resize path, file to file, against the three libraries that agents use for it."""

import io
import os
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import cv2
import numpy as np
import pyvips
from PIL import Image

FRAMES = ["phone-ui", "4k-ui", "phone-photo"]
EDGES = [512, 1536]
BATCH = 12
ROUNDS = 5
CORES = sorted(os.sched_getaffinity(0))


def fitted(width: int, height: int, edge: int) -> tuple[int, int]:
    """Apply the default size rule."""
    ratio = edge / max(width, height)
    return int(width * ratio), int(height * ratio)


def with_pillow(source: Path, target: Path, edge: int) -> None:
    """Lanczos, as phoneshell does it."""
    image = Image.open(source).convert("RGB")
    image.resize(fitted(*image.size, edge), Image.Resampling.LANCZOS).save(target, quality=70, optimize=True)


def with_opencv(source: Path, target: Path, edge: int) -> None:
    """Use the area filter, since OpenCV's Lanczos does not widen for a reduction."""
    image = np.asarray(cv2.imread(str(source)))
    small = cv2.resize(image, fitted(image.shape[1], image.shape[0], edge), interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(target), small, [cv2.IMWRITE_JPEG_QUALITY, 70, cv2.IMWRITE_JPEG_OPTIMIZE, 1])


def with_libvips(source: Path, target: Path, edge: int) -> None:
    """Stream it, dropping alpha before the resize so that nothing is premultiplied."""
    image = pyvips.Image.new_from_file(str(source), access="sequential")
    image = image[:3] if image.hasalpha() else image
    image.resize(edge / max(image.width, image.height)).jpegsave(str(target), Q=70, optimize_coding=True)


PEERS = {"Pillow": with_pillow, "OpenCV": with_opencv, "libvips": with_libvips}


def peer_batch(peer: Callable[[Path, Path, int], None], files: list[Path], edge: int) -> None:
    """Run a peer in this process, whose start is not timed."""
    for file in files:
        peer(file, file.with_suffix(".jpg"), edge)


def command(binary: Path, files: list[Path], edge: int, threads: int = 1) -> list[str]:
    """Spell out one batch of ours."""
    flags = ["--max-edge", edge, "--threads", threads, "--out-dir", files[0].parent / "out"]
    return [str(word) for word in [binary, "shrink", *files, *flags]]


def run(*commands: list[str]) -> None:
    """Run commands side by side."""
    children = [subprocess.Popen(words, stdout=subprocess.DEVNULL) for words in commands]
    if any(child.wait() for child in children):
        raise RuntimeError("optotype failed")


def in_turns(jobs: list[Callable[[], None]]) -> list[float]:
    """Give each job's median seconds, taking turns so that a busy moment is shared."""
    seconds: list[list[float]] = [[] for _ in jobs]
    for _ in range(ROUNDS):
        for job, taken in zip(jobs, seconds, strict=True):
            started = time.perf_counter()
            job()
            taken.append(time.perf_counter() - started)
    return [median(taken) for taken in seconds]


def copies(frame: Path, count: int) -> list[Path]:
    """Give a frame many names, in a folder of their own."""
    folder = frame.parent / f"{frame.stem}-{count}"
    folder.mkdir(exist_ok=True)
    files = [folder / f"{number}.png" for number in range(count)]
    for file in files:
        if not file.exists():
            file.hardlink_to(frame)
    return files


def is_pillows(frame: Path, ours: Path, edge: int) -> bool:
    """Say whether our JPEG is the file that Pillow makes when it goes down first."""
    image, expected = Image.open(frame).convert("RGB"), io.BytesIO()
    width, height = fitted(*image.size, edge)
    for size in [(image.width, height), (width, height)]:
        image = image.resize(size, Image.Resampling.LANCZOS)
    image.save(expected, "JPEG", quality=70, optimize=True)
    return ours.read_bytes() == expected.getvalue()


def against_peers(binary: Path, frames: list[Path]) -> str:
    """Time every case on one core."""
    lines = [
        f"| Frame | Repeated rows | Edge | {' | '.join(PEERS)} | optotype | Times the fastest peer | Pillow's bytes |"
    ]
    lines.append("|---|--:|--:|--:|--:|--:|--:|--:|---|")
    ratios = []
    for frame in frames:
        pixels, files = np.asarray(Image.open(frame)), copies(frame, BATCH)
        repeated = (pixels[1:] == pixels[:-1]).all(axis=(1, 2)).mean()
        for edge in EDGES:
            peers: list[Callable[[], None]] = [partial(peer_batch, peer, files, edge) for peer in PEERS.values()]
            seconds = in_turns([*peers, partial(run, command(binary, files, edge))])
            ratios.append(min(seconds[:-1]) / seconds[-1])
            times = " | ".join(f"{1000 * taken / BATCH:.1f}" for taken in seconds)
            same = "yes" if is_pillows(frame, files[0].parent / "out" / "0.jpg", edge) else "**no**"
            lines.append(f"| {frame.stem} | {repeated:.0%} | {edge} | {times} | {ratios[-1]:.2f} | {same} |")
    return (
        "\n".join(lines)
        + f"\n\nMilliseconds a file. The geometric mean is **{geometric_mean(ratios):.2f}** times the fastest peer."
    )


def peak_megabytes(words: list[str]) -> float:
    """Ask GNU time: a child of this process would inherit its size."""
    ran = subprocess.run(["time", "-f", "%M", *words], capture_output=True, text=True, check=True)
    return int(ran.stderr.split()[-1]) / 1024


def scaling(binary: Path, frames: list[Path]) -> str:
    """Measure threads, memory and growth with size."""
    lines = ["| At max edge 1536 | Result |", "|---|---|"]
    for frame, count in zip(frames, [96, 48, 24], strict=True):
        files = copies(frame, count)
        batches = [[command(binary, files, 1536, threads)] for threads in (1, 2)]
        batches.append([command(binary, files[half::2], 1536) for half in (0, 1)])
        one, two, apart = in_turns([partial(run, *batch) for batch in batches])
        lines.append(
            f"| {count} of {frame.stem} on two threads | {one / two:.2f} times one thread; two separate processes get {one / apart:.2f} |"
        )
    few, many = (peak_megabytes(command(binary, copies(frames[0], count), 1536, 2)) for count in (100, 1000))
    lines.append(f"| peak memory for {frames[0].stem} | {few:.0f} MB for 100 files, {many:.0f} MB for 1,000 |")
    for frame in frames[::2]:
        large = frame.with_stem(f"{frame.stem}-tiled")
        Image.fromarray(np.tile(np.asarray(Image.open(frame)), (2, 5, 1))).save(large)
        small_time, large_time = in_turns(
            [partial(run, command(binary, copies(file, 3), 1536)) for file in (frame, large)]
        )
        lines.append(f"| {frame.stem} tiled to ten times the pixels | {large_time / small_time:.1f} times the time |")
    return "\n".join(lines)


def measure(binary: Path, scratch: Path) -> str:
    """Give both tables."""
    cv2.setNumThreads(1)
    pyvips.concurrency_set(1)
    pyvips.cache_set_max(0)
    run([str(binary), "bench", "--save-frames", str(scratch)])
    frames = [scratch / f"{name}.png" for name in FRAMES]
    for frame in frames:
        # Saved again by an encoder that is not ours, so that no decoder meets its own output.
        Image.open(frame).copy().save(frame)
    os.sched_setaffinity(0, CORES[:1])
    table = against_peers(binary, frames)
    os.sched_setaffinity(0, CORES)
    return f"{table}\n\n{scaling(binary, frames)}"
