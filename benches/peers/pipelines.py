"""The peers. Each shrinks a file's bytes to those of a JPEG 70 or a PNG, at its library's usual settings."""

import io
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import optotype
import pyspng
import pyvips
import simplejpeg
from cykooz_resizer import FilterType, ImageData, PixelType, ResizeAlg, ResizeOptions, Resizer, ResizerThreadPool
from PIL import Image

EDGE = 1280
QUALITY = 70
SUFFIXES = {"PNG": ".png", "JPEG": ".jpg"}
# From a source and a kind of file to a target. It gives the seconds between reading the one and writing the other.
Pipeline = Callable[[Path, str, Path], float]

RESIZER = Resizer()


def fitted(width: int, height: int) -> tuple[int, int]:
    """Apply the default size rule."""
    ratio = EDGE / max(width, height)
    return int(width * ratio), int(height * ratio)


def between_files(shrink: Callable[[bytes, str], bytes]) -> Pipeline:
    """Make a pipeline of a function from bytes to bytes."""

    def pipeline(source: Path, kind: str, target: Path) -> float:
        file = source.read_bytes()
        started = time.perf_counter()
        small = shrink(file, kind)
        seconds = time.perf_counter() - started
        target.write_bytes(small)
        return seconds

    return pipeline


def with_optotype(file: bytes, kind: str) -> bytes:
    """Our Python module."""
    return optotype.shrink(file, EDGE, format=kind).bytes


def resize_and_save(image: Image.Image, kind: str) -> bytes:
    """The calls of Pillow's whose pixels ours has."""
    file = io.BytesIO()
    small = image.resize(fitted(*image.size), Image.Resampling.LANCZOS)
    small.save(file, kind, quality=QUALITY, optimize=kind == "JPEG")
    return file.getvalue()


def with_pillow(file: bytes, kind: str) -> bytes:
    """It has no setting for threads."""
    return resize_and_save(Image.open(io.BytesIO(file)), kind)


def with_opencv(file: bytes, kind: str) -> bytes:
    """Use the area filter, since OpenCV's Lanczos does not widen for a reduction."""
    image = np.asarray(cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR))
    small = cv2.resize(image, fitted(image.shape[1], image.shape[0]), interpolation=cv2.INTER_AREA)
    options = [cv2.IMWRITE_JPEG_QUALITY, QUALITY] if kind == "JPEG" else []
    return bytes(cv2.imencode(SUFFIXES[kind], small, options)[1])


def with_libvips(file: bytes, kind: str) -> bytes:
    """Stream it."""
    image = pyvips.Image.new_from_buffer(file, "", access="sequential")
    small = image.resize(EDGE / max(image.width, image.height))
    return bytes(small.write_to_buffer(SUFFIXES[kind], **({"Q": QUALITY} if kind == "JPEG" else {})))


def with_best_parts(options: ResizeOptions, file: bytes, kind: str) -> bytes:
    """The fastest decoder, resizer and encoder that Python has for each format."""
    decode = simplejpeg.decode_jpeg if simplejpeg.is_jpeg(file) else pyspng.load
    image = decode(file)
    height, width, channels = image.shape
    layout = PixelType.U8x3 if channels == 3 else PixelType.U8x4
    small = ImageData(*fitted(width, height), layout)
    RESIZER.resize(ImageData(width, height, layout, image.tobytes()), small, options)
    pixels = np.frombuffer(small.get_buffer(), np.uint8).reshape(small.height, small.width, channels)
    if kind == "JPEG":
        order = "RGB" if channels == 3 else "RGBA"
        return bytes(simplejpeg.encode_jpeg(pixels, QUALITY, order, colorsubsampling="420"))
    return bytes(cv2.imencode(SUFFIXES[kind], cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1])


def with_sharp(node: "subprocess.Popen[str]", source: Path, kind: str, target: Path) -> float:
    """Node does the timing, so that no image goes through the pipe."""
    assert node.stdin and node.stdout
    print(json.dumps([str(source), kind, str(target)]), file=node.stdin)
    if not (seconds := node.stdout.readline()):
        raise RuntimeError("sharp failed")
    return float(seconds)


@contextmanager
def peers_on(threads: int, modules: Path) -> Iterator[dict[str, Pipeline]]:
    """Give every peer by name, set to use this many threads. Node is started once, so that its start is not timed."""
    cv2.setNumThreads(threads)
    pyvips.concurrency_set(threads)
    pyvips.cache_set_max(0)
    lanczos = ResizeOptions(
        resize_alg=ResizeAlg.convolution(FilterType.lanczos3),
        use_alpha=False,
        thread_pool=ResizerThreadPool(threads) if threads > 1 else None,
    )
    words = ["node", Path(__file__).with_name("sharp.cjs"), modules, EDGE, QUALITY, threads]
    pipe = subprocess.PIPE
    with subprocess.Popen([str(word) for word in words], stdin=pipe, stdout=pipe, text=True, bufsize=1) as node:
        yield {
            "Pillow": between_files(with_pillow),
            "OpenCV": between_files(with_opencv),
            "libvips": between_files(with_libvips),
            "sharp": partial(with_sharp, node),
            "Best parts": between_files(partial(with_best_parts, lanczos)),
        }
