"""Check the JSON of a `calibrate` run with the default model. Give the file, then the run's flags."""

import argparse
import json
from pathlib import Path
from typing import Any

MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
SENT_AT_EDGE = {512: [235, 512], 1024: [471, 1024], 1536: [706, 1535]}
STRINGS_PER_CHART = 9
MARKERS_PER_CHART = 18


def expect(what: str, found: object, wanted: object) -> None:
    """End the check unless the two are equal."""
    if found != wanted:
        raise SystemExit(f"{what}: expected {wanted}, found {found}")


def strings_read(setting: Any) -> int:
    """Count the strings that the model read correctly."""
    return sum(size["correct"] for size in setting["reading"]["by_size"])


def main() -> None:
    """Hold the result to what the model must do on any machine."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path)
    parser.add_argument("--charts", type=int, default=3)
    parser.add_argument("--max-edge", type=int)
    arguments = parser.parse_args()
    edges = [arguments.max_edge] if arguments.max_edge else list(SENT_AT_EDGE)
    result = json.loads(arguments.result.read_text())
    settings = result["settings"]

    expect("the model", result["answered_by"], [MODEL])
    expect("the sizes sent", [setting["sent"] for setting in settings], [SENT_AT_EDGE[edge] for edge in edges])
    for setting in settings:
        expect("markers found", setting["observer"]["markers_found"], MARKERS_PER_CHART * arguments.charts)
        expect("strings asked", setting["reading"]["strings"], STRINGS_PER_CHART * arguments.charts)
        expect("transport errors", setting["calls"]["transport_errors"], 0)

    read = [strings_read(setting) for setting in settings]
    print(f"Strings read at edges {edges}: {read}. Recommended: {result['recommended']}.")
    if min(read) == 0:
        raise SystemExit("the model read nothing at one edge, not even the largest text")
    if len(read) > 1 and read[-1] <= read[0]:
        raise SystemExit("the model read no more from the largest image than from the smallest")


if __name__ == "__main__":
    main()
