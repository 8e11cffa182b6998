"""score.py FOLDER: compares the words in found.jsonl with the layouts that capture.js stored."""

import json
import statistics
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

TOLERANCE = 0.15
BAR = 0.90

Word = dict[str, Any]


def shared_width(found: Word, box: list[float]) -> float:
    """How much of its width `box` shares with a word whose middle row lies in it."""
    left, top, right, bottom = found["box"]
    if not box[1] <= (top + bottom) / 2 <= box[3]:
        return 0.0
    return max(0.0, float(min(right, box[2]) - max(left, box[0])))


def covers(found: list[Word], word: Word) -> bool:
    """Whether they span half of the word's width, which takes in the space beside its ink."""
    width = word["box"][2] - word["box"][0]
    return bool(sum(shared_width(one, word["box"]) for one in found) >= width / 2)


def score(found: list[Word], layout: Word) -> dict[str, float]:
    """Counts of characters."""
    counts: dict[str, float] = defaultdict(float)
    for word in layout["words"]:
        over = [one for one in found if shared_width(one, word["box"])]
        sized = [one for one in over if abs(one["em"] / word["em"] - 1) <= TOLERANCE]
        weighed = [one for one in over if one["is_bold"] == word["is_bold"]]
        counts["text"] += word["characters"]
        counts["bold"] += word["characters"] * (word["is_bold"] and covers(over, word))
        counts["bold seen"] += word["characters"] * (word["is_bold"] and covers(weighed, word))
        for name, matches in [("found", over), ("sized", sized), ("weighed", weighed)]:
            counts[name] += word["characters"] * covers(matches, word)
    for one in found:
        if any(shared_width(one, word["box"]) for word in layout["words"]):
            counts["on text"] += one["characters"]
        elif not any(shared_width(one, box) for box in layout["unknown"]):
            counts["not text"] += one["characters"]
    return counts


def main(folder: Path) -> int:
    kinds = defaultdict(list)
    for line in (folder / "found.jsonl").read_text().splitlines():
        shot = json.loads(line)
        path = Path(shot["path"])
        counts = score(shot["words"], json.loads(path.with_suffix(".json").read_text()))
        kinds[path.name.partition("@")[2]].append((counts, shot["seconds"]))
    print(
        "| Shots | Characters | Found | Within 15% | Median page | Worst page | Right weight | Bold seen | Not text | Slowest |"
    )
    print("|---" * 10 + "|")
    missed = []
    for kind, shots in kinds.items():
        total: Counter[str] = Counter()
        for counts, _ in shots:
            total.update(counts)
        pages = [counts["sized"] / counts["text"] for counts, _ in shots]
        shares = [
            total["found"] / total["text"],
            total["sized"] / total["text"],
            statistics.median(pages),
            min(pages),
            total["weighed"] / total["found"],
            total["bold seen"] / total["bold"],
            total["not text"] / (total["not text"] + total["on text"]),
        ]
        cells = " | ".join(f"{share:.1%}" for share in shares)
        slowest = max(seconds for _, seconds in shots)
        print(f"| {kind} | {total['text']:,.0f} | {cells} | {slowest * 1000:.0f} ms |")
        if total["sized"] < BAR * total["text"]:
            missed.append(kind)
    if missed:
        print(f"Under {BAR:.0%} of the text is sized within 15% in: {', '.join(missed)}", file=sys.stderr)
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
