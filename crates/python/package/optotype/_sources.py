"""Turns each kind of image that users hold into bytes, and says how they are laid out."""

from __future__ import annotations

import io
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeGuard

if TYPE_CHECKING:
    from PIL.Image import Image
    from typing_extensions import Buffer

    # NumPy's arrays declare that they are buffers only from Python 3.12 on.
    class _Array(Protocol):
        def __array__(self) -> Any: ...

    ImageLike: TypeAlias = Buffer | _Array | Image | os.PathLike[str]

USUAL_ORDERS = {3: "rgb", 4: "rgba"}
MODES_WITH_ALPHA = ("RGBA", "RGBa", "LA", "La", "PA")


@dataclass(frozen=True)
class Layout:
    """Rows of 8-bit pixels, from the top down."""

    width: int
    height: int
    order: str
    stride: int | None = None


@dataclass(frozen=True)
class Source:
    """A copy, so that other threads may change the original while the GIL is released."""

    data: bytes
    # None for a PNG, JPEG or WebP file.
    layout: Layout | None = None


def is_pillows(image: object) -> TypeGuard[Image]:
    """Tell without importing Pillow, which need not be installed."""
    pillow = sys.modules.get("PIL.Image")
    return pillow is not None and isinstance(image, pillow.Image)


def source_of(
    image: ImageLike, size: tuple[int, int] | None = None, order: str | None = None, stride: int | None = None
) -> Source:
    """Read any kind of image."""
    if isinstance(image, os.PathLike):
        return _of_buffer(Path(image).read_bytes(), size, order, stride)
    if not is_pillows(image):
        return _of_buffer(image, size, order, stride)
    if (size, order, stride) != (None, None, None):
        raise ValueError("a Pillow image knows its own layout; leave out size, order and stride")
    return _of_pillow(image)


def has_transparency(image: Image) -> bool:
    """Tell whether it has an alpha channel, alpha in its palette, or a colour that stands for transparent."""
    if image.mode == "P" and image.palette is not None and image.palette.mode == "RGBA":
        return True
    return image.mode in MODES_WITH_ALPHA or "transparency" in image.info


def as_rgba(image: Image) -> Image:
    if image.mode == "RGBA":
        return image
    # Pillow converts premultiplied grey only by way of plain grey.
    return (image.convert("LA") if image.mode == "La" else image).convert("RGBA")


def as_png(image: Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1, exif=b"")
    return file.getvalue()


def _is_deep_grey(image: Image) -> bool:
    """Tell whether it has levels above 255, which Pillow would clip to white."""
    return image.mode in ("I;16", "I;16B") and any(image.tobytes("raw", "I;16B")[::2])


def _of_pillow(image: Image) -> Source:
    # A file's transparency may be known only once it has been read.
    image.load()
    if _is_deep_grey(image):
        return Source(as_png(image))
    if has_transparency(image):
        return Source(as_rgba(image).tobytes(), Layout(*image.size, "rgba"))
    if image.mode != "RGB":
        image = image.convert("RGB")
    # Pillow holds RGB in four bytes a pixel, and hands them over fastest as they are.
    return Source(image.tobytes("raw", "RGBX"), Layout(*image.size, "rgbx"))


def _of_buffer(buffer: Any, size: tuple[int, int] | None, order: str | None, stride: int | None) -> Source:
    view = _view_of(buffer)
    data = buffer if type(buffer) is bytes else view.tobytes()
    if view.ndim > 1:
        if stride is not None or size not in (None, _array_size(view)):
            raise ValueError("an array knows its own size; leave out size and stride, and give max_edge to shrink it")
        return Source(data, _array_layout(view, order))
    if (size, order, stride) == (None, None, None):
        return Source(data)
    if size is None or order is None:
        raise ValueError("raw pixels need both size=(width, height) and order; for a smaller result, give max_edge")
    width, height = size
    return Source(data, Layout(width, height, order, stride))


def _view_of(buffer: Any) -> memoryview:
    if isinstance(buffer, str):
        raise TypeError("a str is not an image; give a pathlib.Path for a file, or decode base64 to bytes first")
    try:
        view = memoryview(buffer)
    except TypeError:
        kinds = "a file's bytes, a pathlib.Path, a Pillow image, a NumPy array or a buffer of pixels"
        raise TypeError(f"a {type(buffer).__name__} is not an image; give {kinds}") from None
    if view.format.lstrip("@=<>|") not in ("B", "c"):
        raise ValueError(f"the pixels are of type '{view.format}', and not bytes; convert them to uint8, from 0 to 255")
    return view


def _array_size(view: memoryview) -> tuple[int, int]:
    height, width, *_ = view.shape or ()
    return width, height


def _array_layout(view: memoryview, order: str | None) -> Layout:
    shape = view.shape or ()
    if len(shape) != 3 or shape[2] not in USUAL_ORDERS:
        raise ValueError(f"an array of shape {shape} is not a colour image; give height x width x 3 or 4")
    return Layout(*_array_size(view), order or USUAL_ORDERS[shape[2]])
