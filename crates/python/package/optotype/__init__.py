"""Shrink screenshots for a model, and test what your own code does to them.

small = optotype.shrink(screenshot, max_edge=1024)
x, y = small.to_screen(reply_x, reply_y)
"""

from ._charts import Chart, Finding, Inspection, Line, LineReading, Marker, inspect, render
from ._native import VERSION as __version__
from ._shrinking import Shrunk, TransparencyWarning, shrink

__all__ = [
    "Chart",
    "Finding",
    "Inspection",
    "Line",
    "LineReading",
    "Marker",
    "Shrunk",
    "TransparencyWarning",
    "__version__",
    "inspect",
    "render",
    "shrink",
]
