"""Time each command beside another build, taking turns, and print a Markdown table. It works on Linux only."""

import argparse
import shutil
import sys
import tempfile
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from statistics import median

import builds
import scripted
from builds import Build
from cases import CASES, Case, Step
from meter import Cost, NoResult, Shell, adopt_orphans

MOST_ROUNDS = 5
FIGURES = {"cpu_seconds": "CPU, s", "clock_seconds": "Clock, s", "peak_megabytes": "Peak, MB"}


@dataclass
class Side:
    """What one build did in one row."""

    build: Build
    costs: list[Cost] = field(default_factory=list)
    result: object = None
    failure: str | None = None

    def typical(self, figure: str) -> float:
        """Give the median over the rounds."""
        return float(median(getattr(cost, figure) for cost in self.costs))


def take(step: Step, shell: Shell, case: Case, size: object) -> str:
    """Take a step, and give what it printed."""
    if isinstance(step, str):
        return shell.run(step.format(size=size), case.statuses)
    step(shell, size)
    return ""


def time_once(side: Side, case: Case, size: object, inputs: Path, base_url: str) -> None:
    """Run the case on a fresh copy of its inputs."""
    folder = shutil.copytree(inputs, inputs.with_name("work"))
    shell = Shell(side.build, folder, base_url)
    try:
        printed = take(case.timed, shell, case, size)
        side.costs.append(shell.finish())
        side.result = case.result and case.result(folder, printed)
    except NoResult as failure:
        shell.finish()
        side.failure = failure.in_short
        print(f"{case.name}, {side.build.name}: {failure}", file=sys.stderr)
    shutil.rmtree(folder)


def time_row(sides: list[Side], case: Case, size: object, seconds: float, base_url: str) -> None:
    """Prepare the inputs, and run the builds in turn, each going first in every other round."""
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Path(scratch, "inputs")
        inputs.mkdir()
        if case.prepare:
            shell = Shell(sides[-1].build, inputs, base_url)
            take(case.prepare, shell, case, size)
            shell.finish()
        for turn in range(MOST_ROUNDS):
            for side in sides[:: -1 if turn % 2 else 1]:
                if not side.failure:
                    time_once(side, case, size, inputs, base_url)
            if sum(cost.clock_seconds for side in sides for cost in side.costs) > seconds:
                break


def cells(this: Side, other: Side) -> list[str]:
    """Give each figure with the other build's in brackets, the shares of its times, and whether results agree."""

    def shown(side: Side, figure: str) -> str:
        if side.failure:
            return side.failure if figure == "cpu_seconds" else "-"
        value = side.typical(figure)
        return f"{value:.0f}" if value >= 100 or figure == "peak_megabytes" else f"{value:.{1 if value >= 10 else 2}f}"

    figures = [f"{shown(this, figure)} ({shown(other, figure)})" for figure in FIGURES]
    if this.failure or other.failure:
        return [*figures, "", ""]
    shares = [f"{this.typical(figure) / other.typical(figure):.2f}" for figure in ("cpu_seconds", "clock_seconds")]
    same = "" if this.result is None else "yes" if this.result == other.result else "**no**"
    return [*figures, ", ".join(shares), same]


def parse_arguments() -> argparse.Namespace:
    """Read the flags, and choose the cases."""
    names = [case.name for case in CASES]
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"rows: {', '.join(names)}")
    parser.add_argument("rows", nargs="*", default=["*"], help="names, or patterns such as 'compare*' (default: all)")
    parser.add_argument("--binary", type=Path, default=builds.ROOT / "target" / "release" / "optotype")
    parser.add_argument("--python", type=Path, default=sys.executable, help="one that has this build's module")
    parser.add_argument(
        "--other",
        default=builds.LAST_RELEASE,
        help="a commit, or a binary in a folder named for its commit (default: %(default)s)",
    )
    parser.add_argument("--other-python", type=Path, help="one that has the module of the other binary")
    parser.add_argument("--seconds", type=float, default=10, help="repeat no row past this (default: %(default)s)")
    parser.add_argument("--usual", action="store_true", help="only each row's first size")
    arguments = parser.parse_args()
    for pattern in arguments.rows:
        if not any(fnmatch(name, pattern) for name in names):
            parser.error(f"no row is named `{pattern}`; choose from {', '.join(names)}")
    if not arguments.binary.is_file():
        parser.error(f"{arguments.binary} is missing; run `cargo build --release`, or give --binary")
    return arguments


def main() -> None:
    """Print the table a row at a time. Exit 1 if this build failed, or gave another result."""
    arguments = parse_arguments()
    this = Build("this build", arguments.binary.absolute(), arguments.python.absolute())
    if (binary := Path(arguments.other).absolute()).is_file():
        other = Build(binary.parent.name, binary, arguments.other_python and arguments.other_python.absolute())
    else:
        other = builds.of_revision(arguments.other)
    adopt_orphans()
    base_url = scripted.serve_models(this.binary)
    print(f"In brackets: {other.name}.\n")
    print(f"| Row | Input | {' | '.join(FIGURES.values())} | Share of its CPU, clock | Same result |")
    print("|---|---|--:|--:|--:|--:|---|")
    is_sound = True
    for case in (case for case in CASES if any(fnmatch(case.name, pattern) for pattern in arguments.rows)):
        for size in case.sizes[: 1 if arguments.usual else None]:
            sides = [Side(this), Side(other)]
            try:
                time_row(sides, case, size, arguments.seconds, base_url)
            except NoResult as failure:
                print(f"{case.name}, preparing with {other.name}: {failure}", file=sys.stderr)
                sides = [Side(build, failure="no input") for build in (this, other)]
            row = cells(*sides)
            is_sound &= not sides[0].failure and "**no**" not in row
            print(f"| {' | '.join([case.name, case.unit.format(size), *row])} |", flush=True)
    sys.exit(0 if is_sound else 1)


if __name__ == "__main__":
    main()
