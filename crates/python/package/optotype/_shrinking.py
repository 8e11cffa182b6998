"""The resize path."""

from __future__ import annotations

import builtins
import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from . import _native
from ._sources import source_of

if TYPE_CHECKING:
    from ._sources import ImageLike


class TransparencyWarning(UserWarning):
    """A named path turned transparent pixels black, or a light image vanished when it was laid over white."""


@dataclass(frozen=True)
class Shrunk:
    """A screenshot that is ready for a model. Sizes are width and height, in pixels."""

    bytes: builtins.bytes = field(repr=False)
    size: tuple[int, int]
    media_type: str
    source_size: tuple[int, int]

    def to_screen(self, x: float, y: float) -> tuple[float, float]:
        """Map a point in this image, such as a model's click, to the pixels of the original screenshot."""
        return x * self.source_size[0] / self.size[0], y * self.source_size[1] / self.size[1]

    def to_image(self, x: float, y: float) -> tuple[float, float]:
        """Map a point in the original screenshot to this image."""
        return x * self.size[0] / self.source_size[0], y * self.size[1] / self.source_size[1]


def shrink(
    image: ImageLike,
    max_edge: int | None = None,
    *,
    path: str | None = None,
    format: str | None = None,
    quality: int | None = None,
    max_width: int | None = None,
    max_area: int | None = None,
    filter: str | None = None,
    chroma: str | None = None,
    size: tuple[int, int] | None = None,
    order: str | None = None,
    stride: int | None = None,
) -> Shrunk:
    """Resize and encode a screenshot. Other threads run meanwhile.

    By default the bytes are those of Pillow 13's `resize(size, LANCZOS)` and `save(quality=70, optimize=True)`,
    once whatever is transparent has been laid over white.

    Args:
        image: The bytes or the `Path` of a PNG, JPEG or WebP; a Pillow image; a uint8 array of height x width x 3
            or 4; or any buffer of pixels, with `size` and `order`.
        max_edge: The limit on the longer side, in pixels.
        path: A real stack's size rule, filter and format, which the other arguments change. `optotype presets`
            lists them. It treats transparency as that stack does.
        format: "jpeg", "png" or "webp".
        quality: JPEG quality, from 1 to 100.
        max_width: The limit on the width.
        max_area: The limit on width x height.
        filter: "lanczos", "bicubic", "bilinear", "box" or "nearest".
        chroma: "4:2:0", "4:2:2" or "4:4:4".
        size: The width and height of a buffer's pixels.
        order: "rgb", "rgba", "bgr" or "bgra". An array is taken to be RGB or RGBA, so OpenCV's needs this.
            "rgbx" and "bgrx" say that the fourth byte is padding.
        stride: The bytes from one row of a buffer to the next, if rows are padded.

    Raises:
        ValueError: The image is damaged, or an argument cannot be used.
        TypeError: `image` is none of these kinds.
    """
    source = source_of(image, size, order, stride)
    chosen: dict[str, str | int | None] = {
        "path": path,
        "max_edge": max_edge,
        "max_width": max_width,
        "max_area": max_area,
        "format": format,
        "quality": quality,
        "filter": filter,
        "chroma": chroma,
    }
    sent = _native.shrink(source.data, source.layout, chosen)
    if sent.warning:
        warnings.warn(sent.warning, TransparencyWarning, stacklevel=2)
    return Shrunk(sent.file, sent.size, sent.media_type, sent.source_size)
