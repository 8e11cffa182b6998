"""Charts to put through your own code, and what the pixel observer finds in the result."""

from __future__ import annotations

import builtins
import json
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _native
from ._shrinking import shrink
from ._sources import as_png, as_rgba, has_transparency, is_pillows, source_of

if TYPE_CHECKING:
    from ._sources import ImageLike


@dataclass(frozen=True)
class Marker:
    """A lettered disc, and its centre in pixels."""

    label: str
    x: float
    y: float


@dataclass(frozen=True)
class Line:
    """A random string, and its em size in points."""

    text: str
    pt: float


@dataclass(frozen=True)
class LineReading(Line):
    """A string, and what the pixel observer read. That is None if the string is outside the image."""

    read: str | None


@dataclass(frozen=True)
class Finding:
    """Something that the path did. Its severity is "note", "fault" or "inconclusive"."""

    code: str
    stage: str
    severity: str
    message: str
    fix: str


@dataclass(frozen=True)
class Chart:
    """A chart as a PNG, and what is on it."""

    bytes: builtins.bytes = field(repr=False)
    size: tuple[int, int]
    seed: int
    markers: list[Marker]
    lines: list[Line]


@dataclass(frozen=True)
class Inspection:
    """Everything measured from one image. `json` is what `optotype inspect --json` prints."""

    size: tuple[int, int]
    media_type: str
    findings: list[Finding]
    markers: list[Marker] = field(repr=False)
    lines: list[LineReading] = field(repr=False)
    json: dict[str, Any] = field(repr=False)

    @property
    def faults(self) -> list[Finding]:
        """The findings for which `optotype inspect` would not exit 0."""
        return [finding for finding in self.findings if finding.severity != "note"]


def render(
    screen: str | None = None,
    *,
    spec: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    need: float | None = None,
) -> Chart:
    """Draw a chart, as `optotype render` does.

    Args:
        screen: A preset, or points and scale as in "1440x900@2". The default is a large phone.
        spec: A built-in chart spec, or a TOML file.
        seed: Chooses the strings and positions.
        need: The text size that must be readable, in points.
    """
    file, text = _native.render(screen, _name_of(spec), seed, need)
    truth = json.loads(text)
    lines = [Line(**line) for line in truth["lines"]]
    return Chart(file, tuple(truth["size"]), truth["seed"], _markers_in(truth), lines)


def inspect(image: ImageLike, *, spec: str | os.PathLike[str] | None = None) -> Inspection:
    """Measure an image of a chart, as `optotype inspect` does. `spec` is needed only if it is not built in."""
    seen = json.loads(_native.inspect(_file_of(image), _name_of(spec)))
    return Inspection(
        size=tuple(seen["image"]["size"]),
        media_type=seen["image"]["type"],
        findings=[Finding(**finding) for finding in seen["findings"]],
        markers=_markers_in(seen),
        lines=[LineReading(**line) for line in seen["lines"]],
        json=seen,
    )


def _name_of(spec: str | os.PathLike[str] | None) -> str | None:
    return None if spec is None else os.fspath(spec)


def _markers_in(result: dict[str, Any]) -> list[Marker]:
    return [Marker(**marker) for marker in result["markers"]]


def _file_of(image: ImageLike) -> bytes:
    # Its alpha may be the fault, so it is not laid over white.
    if is_pillows(image) and has_transparency(image):
        return as_png(as_rgba(image))
    source = source_of(image)
    return source.data if source.layout is None else shrink(image, path="lossless").bytes
