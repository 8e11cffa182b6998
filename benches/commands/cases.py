"""The rows of the benchmark."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import made_up
import scripted
from meter import Shell

# A command line, in which {size} is filled in, or a function of the size.
Step = str | Callable[[Shell, Any], object]


@dataclass(frozen=True)
class Case:
    """One way to use optotype, at a usual size and, if it has a size, at ten times that."""

    name: str
    # What a size is, in words.
    unit: str
    sizes: Sequence[object]
    timed: Step
    # The other build takes this step, once, so that both are given the same files.
    prepare: Step | None = None
    # A made-up input may be found at fault, or inconclusive.
    statuses: Sequence[int] = (0,)
    # What must be the same for both builds, from a command's folder and its output.
    result: Callable[[Path, str], object] | None = None


def begin_default_calibration(shell: Shell, _: object) -> None:
    """Leave a run with no reply. Each build resumes it, and so asks the same edition's questions."""
    shell.run("optotype calibrate --out run --max-calls 1", statuses=[3])
    for log in ("trials.jsonl", "attempts.jsonl"):
        (shell.folder / "run" / log).write_text("")


def get_stuck(shell: Shell, _: object) -> None:
    """Leave a run in which the agent repeated an action."""
    made_up.tasks(shell, steps=4)
    shell.run(f"{AGENT} --model openai/stuck --out run")


def replies(folder: Path, _: str) -> object:
    """Give each question's reply."""
    rows = map(json.loads, (folder / "run" / "trials.jsonl").read_text().splitlines())
    return {(row["chart"], row["setting"], row["question"]): row["reply"]["text"] for row in rows}


def shrunk_files(folder: Path, _: str) -> object:
    """Give the bytes that `shrink` wrote."""
    return {file.name: file.read_bytes() for file in (folder / "small").iterdir()}


def keys(*names: str) -> Callable[[Path, str], object]:
    """Take these keys of the JSON that was printed."""
    return lambda _, printed: [json.loads(printed)[name] for name in names]


def untimed_settings(_: Path, printed: str) -> object:
    """Give what `bench` says of each setting, apart from its times."""
    settings = [setting for frame in json.loads(printed)["frames"] for setting in frame["settings"]]
    return [(it["sent"], it["bytes"], it["observer"]) for it in settings]


def of_finished_experiment(name: str, command: str) -> Case:
    """Run a command on a large experiment's folder."""
    return Case(name, "8 arms, {:,} tasks", [500, 5000], command, prepare=made_up.finished_experiment)


def of_result_files(suffix: str, write: Step) -> Case:
    """Compare another harness's results."""
    command = f"optotype --json compare a.{suffix} b.{suffix}"
    result = keys("pairs", "only_a", "only_b", "p", "difference", "amounts")
    return Case(f"compare-{suffix}", "{:,} rows", [100_000, 1_000_000], command, prepare=write, result=result)


def in_python(statement: str) -> str:
    """Give a command that uses the module."""
    return f'python -c "import optotype, pathlib; {statement}"'


AGENT = "optotype agent tasks.toml --screen 1280x800@1 --max-steps 50"
READER = "optotype calibrate --model openai/reader"
LISTENED_TO = "optotype agent --url {{url}} --instruction Go. --screenshot-only --model openai/m --screen {size}"
# Of 1 and 10 megapixels.
SCREENS = ["1280x800@1", "1280x800@3.2"]
SHRINK_ALL = "[optotype.shrink(file, 1280) for file in pathlib.Path('shots').iterdir()]"
INSPECT_MANY = "[optotype.inspect(optotype.render('1920x1080@1', seed=seed).bytes) for seed in range({size})]"
ANY_VERDICT = (0, 1, 3)


# The rows that have aims in docs/speed.md come first.
CASES = [
    Case(
        "agent",
        "two steps on {:,} rows",
        [100, 1000, 10_000, 20_000],
        f"{AGENT} --model openai/agent",
        prepare=lambda shell, rows: made_up.tasks(shell, rows=rows),
    ),
    Case(
        "calibrate",
        "the embedded model",
        [None],
        "optotype calibrate --out run",
        prepare=begin_default_calibration,
        result=replies,
    ),
    Case(
        "inspect",
        "{}",
        [*SCREENS, "10000x10000@1"],
        "optotype --json inspect chart.png",
        prepare="optotype render --screen {size}",
        result=keys("matrix", "markers", "lines", "findings"),
    ),
    Case(
        "inspect-blank",
        "a black square of {:,} px",
        [3200, 10_000],
        "optotype --json inspect black.png",
        prepare=made_up.black_frame,
        statuses=ANY_VERDICT,
        result=keys("findings"),
    ),
    Case("bench", "its own frames", [None], "optotype --json bench", result=untimed_settings),
    Case("bench-shots", "screenshots: {}", [1, 10], "optotype bench shots/*.png", prepare=made_up.screenshots),
    Case(
        "agent-steps",
        "{} steps on 100 rows",
        [3, 30],
        f"{AGENT} --model openai/agent",
        prepare=lambda shell, steps: made_up.tasks(shell, steps=steps),
    ),
    Case("calibrate-none", "no model, {} charts", [3, 30], "optotype calibrate --model none --charts {size}"),
    Case("calibrate-hosted", "a scripted reader, {} charts", [3, 30], READER + " --charts {size}"),
    Case(
        "calibrate-waiting",
        "{} charts, 16 calls of 200 ms at once",
        [3, 30],
        "optotype calibrate --model openai/slow --charts {size} --measure reading --concurrency 16",
        statuses=ANY_VERDICT,
    ),
    Case(
        "calibrate-pages",
        "no model, {} rows",
        [20, 200],
        "optotype calibrate --model none --pages page.html",
        prepare=made_up.page,
        statuses=ANY_VERDICT,
    ),
    Case(
        "calibrate-shots",
        "no model, {} screenshots",
        [3, 30],
        "optotype calibrate --model none --shots shots --screen 1920x1080@1",
        prepare=made_up.screenshots,
        statuses=ANY_VERDICT,
    ),
    Case("check", "Chromium at {}", SCREENS, "optotype check --capture chromium --screen {size}", statuses=ANY_VERDICT),
    Case("listen", "our agent at {}", SCREENS, f"optotype listen -- {LISTENED_TO}"),
    Case("exam-mcp", "exams: {}", [1, 10], scripted.sit_mcp_exams),
    Case("exam-queue", "charts: {}", [1, 10], scripted.answer_queue),
    Case("experiment-power", "{} pairs", [50, 500], "optotype experiment power --rates 0.5,0.6 --pairs {size}"),
    Case("experiment-register", "{} pairs", [50, 500], "optotype experiment register plan.toml", prepare=made_up.plan),
    Case(
        "experiment-run",
        "pairs: {}",
        [1, 10],
        "optotype experiment run plan.toml",
        prepare=made_up.plan,
        statuses=ANY_VERDICT,
    ),
    of_finished_experiment("experiment-verdict", "optotype experiment verdict run"),
    of_finished_experiment("loops", "optotype loops run"),
    of_finished_experiment("report-experiment", "optotype report run"),
    Case("report-calibrate", "{} charts", [3, 30], "optotype report run", READER + " --charts {size} --out run"),
    Case("replay", "{} samples", [3, 30], "optotype replay run --samples {size}", prepare=get_stuck),
    of_result_files("csv", made_up.results_as_csv),
    of_result_files("jsonl", made_up.results_as_json),
    Case(
        "shrink",
        "{} screenshots",
        [5, 50],
        "optotype shrink shots/*.png --max-edge 1280 --out-dir small",
        prepare=made_up.screenshots,
        result=shrunk_files,
    ),
    Case("render", "{}", SCREENS, "optotype render --screen {size}"),
    Case("explain", "one code", [None], "optotype explain bars"),
    Case("presets", "", [None], "optotype presets"),
    Case("python-shrink", "{} screenshots", [5, 50], in_python(SHRINK_ALL), prepare=made_up.screenshots),
    Case("python-inspect", "{} charts, with `render`", [5, 50], in_python(INSPECT_MANY)),
]
