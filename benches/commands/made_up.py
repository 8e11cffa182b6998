"""Inputs of any size, drawn from fixed seeds. No model played a part in them."""

import csv
import json
import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from builds import ROOT
from meter import Shell
from PIL import Image

STORED_EXPERIMENT = ROOT / "tests" / "fixtures" / "format-1" / "experiment"
SYLLABLES = ["an", "bel", "cor", "da", "es", "fin", "gu", "hol", "ix", "ka", "lum", "mo", "ner", "pra", "ti", "vos"]
ARMS = 8
STRATA = 4


def table_page(rows: int) -> str:
    """Give a page of orders, each with a picture, text, a link and a checkbox."""
    draws = random.Random(1)
    page = ["<!doctype html><title>Orders</title><body style='font: 14px sans-serif'><table width=100%>"]
    for row in range(rows):
        name, note = (" ".join("".join(draws.choices(SYLLABLES, k=3)) for _ in range(count)) for count in (2, 7))
        picture = f"radial-gradient(#{draws.getrandbits(24):06x}, #{draws.getrandbits(24):06x})"
        page.append(
            f"<tr><td style='width: 60px; height: 30px; background: {picture}'><td><a href=#{row}>{name}</a>"
            f"<td style='font-size: 12px; color: #555'>{note}<td>{draws.uniform(1, 900):.2f}<td><input type=checkbox>"
        )
    return "\n".join(page)


def page(shell: Shell, rows: int) -> None:
    """Write page.html."""
    (shell.folder / "page.html").write_text(table_page(rows))


def tasks(shell: Shell, count: int = 1, rows: int = 100, steps: int = 2) -> None:
    """Write tasks.toml. The scripted model takes as many steps as an instruction says."""
    (shell.folder / "site").mkdir()
    (shell.folder / "site" / "index.html").write_text(table_page(rows))
    task = f"instruction = 'Take {steps} steps.'\nsite = 'site'\nchecks = [{{ answer_word = 'ok' }}]\n"
    (shell.folder / "tasks.toml").write_text("".join(f"[[task]]\nid = 't{n}'\n{task}" for n in range(count)))


def plan(shell: Shell, pairs: int) -> None:
    """Write plan.toml, with two arms, and its tasks."""
    tasks(shell, count=pairs)
    (shell.folder / "plan.toml").write_text("""
        hypothesis = "A larger image helps."
        tasks = ["tasks.toml"]
        screen = "1280x800@1"
        incomplete_pairs = "exclude"
        model = { name = "openai/agent" }
        arm = [{ name = "small", path = { max_edge = 512 } }, { name = "large", path = { max_edge = 1024 } }]
        primary = { arms = ["small", "large"] }
        decision = [{ name = "it works", when = [{ arm = "large", at_least = 1 }] }]
    """)


def screenshots(shell: Shell, count: int) -> None:
    """Fill the folder `shots` with views of the table at 1920x1080, each scrolled a little further."""
    step = 47
    with tempfile.TemporaryDirectory() as scratch:
        whole, height = Path(scratch, "whole.png"), 1080 + step * count
        Path(scratch, "page.html").write_text(table_page(height // 30))
        flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--disable-component-update"]
        flags += [f"--user-data-dir={scratch}/profile", f"--window-size=1920,{height}", f"--screenshot={whole}"]
        subprocess.run(["chromium", *flags, f"file://{scratch}/page.html"], capture_output=True, check=True)
        (shell.folder / "shots").mkdir()
        with Image.open(whole) as image:
            for shot in range(count):
                image.crop((0, step * shot, 1920, step * shot + 1080)).save(shell.folder / "shots" / f"{shot}.png")


def black_frame(shell: Shell, side: int) -> None:
    """Write black.png, as a capture that failed is. With no chart in it, every search runs to its end."""
    Image.new("RGB", (side, side)).save(shell.folder / "black.png", compress_level=1)


def write_lines(file: Path, rows: Iterable[Any]) -> None:
    """Write JSON Lines."""
    with file.open("w") as out:
        out.writelines(f"{json.dumps(row)}\n" for row in rows)


def result_rows(side: str, count: int) -> Iterator[dict[str, Any]]:
    """Give another harness's results, in the order in which its workers finished."""
    draws = random.Random(side)
    for task in draws.sample(range(count), count):
        yield {
            "task_id": f"task{task}",
            "passed": draws.random() < 0.6,
            "stratum": f"s{task % STRATA}",
            "steps": draws.randint(1, 25),
            "tokens": draws.randint(500, 20_000),
            "seconds": draws.randrange(6000) / 100,
        }


def results_as_json(shell: Shell, count: int) -> None:
    """Write a.jsonl and b.jsonl."""
    for side in "ab":
        write_lines(shell.folder / f"{side}.jsonl", result_rows(side, count))


def results_as_csv(shell: Shell, count: int) -> None:
    """Write a.csv and b.csv."""
    for side in "ab":
        with (shell.folder / f"{side}.csv").open("w", newline="") as out:
            table = csv.DictWriter(out, ["task_id", "passed", "stratum", "steps", "tokens", "seconds"])
            table.writeheader()
            table.writerows(result_rows(side, count))


def finished_experiment(shell: Shell, pairs: int) -> None:
    """Write the folder `run` from a stored run's rows. Each arm is tested against the first."""
    arms = [f"arm{number}" for number in range(ARMS)]
    header = json.loads((STORED_EXPERIMENT / "run.json").read_text())
    header["setup"]["registration"] = None
    frozen = header["setup"]["frozen"]
    arm, task = frozen["arms"][0], frozen["tasks"][0]
    frozen["arms"] = [arm | {"settings": arm["settings"] | {"name": name}} for name in arms]
    frozen["tasks"] = [task | {"id": f"task{pair}", "stratum": f"s{pair % STRATA}"} for pair in range(pairs)]
    claims = [{"better": name, "than": arms[0]} for name in arms[1:]]
    on_tokens = {"endpoint": "tokens", "by_at_least": 0.1}
    frozen["plan"] |= {
        "arm": [frozen["plan"]["arm"][0] | {"name": name} for name in arms],
        "repeats": 1,
        "primary": {"arms": arms[:2], "stratum": "s0"},
        "decision": [{"name": claim["better"], "when": [claim, claim | on_tokens]} for claim in claims],
    }

    def trials() -> Iterator[Any]:
        draws = random.Random(1)
        trial = json.loads((STORED_EXPERIMENT / "trials.jsonl").read_text().splitlines()[0])
        for pair in range(pairs):
            for name in arms:
                trial["steps"][0]["reply"]["usage"]["input_tokens"] = draws.randint(500, 20_000)
                yield trial | {"task": f"task{pair}", "arm": name, "outcome": draws.choice(["passed", "failed"])}

    run = shell.folder / "run"
    shutil.copytree(STORED_EXPERIMENT / "images", run / "images")
    write_lines(run / "run.json", [header])
    write_lines(run / "events.jsonl", [{"event": "start", "at": "", "browser": "none", "rules": {}}])
    write_lines(run / "trials.jsonl", trials())
