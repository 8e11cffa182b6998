"""Measures what commands cost, with every process that they start. It needs Linux and GNU time."""

import contextlib
import ctypes
import glob
import os
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

from builds import Build

PR_SET_CHILD_SUBREAPER = 36
# Keys and base URLs are left out, so that no row can reach a vendor.
INHERITED = re.compile(r"PATH|HOME|TMPDIR|LANG|XDG_CACHE_HOME|OPTOTYPE_.*|HF_(?!TOKEN).*|SSL_.*|(?i:(https|no)_proxy)")
UNKNOWN_USAGE = re.compile(r"unrecognized subcommand|unexpected argument|cannot be used with")


class NoResult(Exception):
    """A build gave no figure."""

    def __init__(self, in_short: str, said: str = "") -> None:
        super().__init__(f"{in_short}\n{said}".strip())
        self.in_short = in_short


@dataclass
class Cost:
    """What one or more commands took."""

    cpu_seconds: float = 0.0
    clock_seconds: float = 0.0
    # Of the largest process.
    peak_megabytes: float = 0.0


def adopt_orphans() -> None:
    """Have processes that outlive their parents, as Chromium's do, report their cost to this one."""
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError("this process cannot adopt orphans, so Chromium's time would be missed")


class Shell:
    """Runs one build's commands in one folder, and adds up their cost."""

    def __init__(self, build: Build, folder: Path, base_url: str) -> None:
        self.build = build
        self.folder = folder
        self.variables = {name: value for name, value in os.environ.items() if INHERITED.fullmatch(name)}
        self.variables["OPENAI_BASE_URL"] = base_url
        self.cost = Cost()
        self.began = time.perf_counter()

    def expand(self, word: str) -> list[str]:
        """Give this build's program of that name, or the files that a pattern matches."""
        programs = {"optotype": self.build.binary, "python": self.build.python}
        if word not in programs:
            return sorted(glob.glob(word, root_dir=self.folder)) if "*" in word else [word]
        if programs[word] is None:
            raise NoResult("no module given")
        return [str(programs[word])]

    @contextlib.contextmanager
    def started(self, command: str, statuses: Container[int] = (0,)) -> Iterator[subprocess.Popen[str]]:
        """Start a command with pipes to it, and wait for it on leaving."""
        words = [expanded for word in shlex.split(command) for expanded in self.expand(word)]
        with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as errors:
            # A process that Python starts is charged with Python's memory, and one that `time` starts is not.
            timed = ["time", "--quiet", "--format=%M", f"--output={peak.name}", *words]
            pipe = subprocess.PIPE
            with subprocess.Popen(
                timed, cwd=self.folder, env=self.variables, stdin=pipe, stdout=pipe, stderr=errors, text=True
            ) as process:
                assert process.stdin and process.stdout
                yield process
                process.stdin.close()
                process.stdout.read()
                _, status, usage = os.wait4(process.pid, 0)
                process.returncode = os.waitstatus_to_exitcode(status)
            self.charge(usage.ru_utime + usage.ru_stime, int(peak.read()))
            if process.returncode not in statuses:
                errors.seek(0)
                said = errors.read()
                raise NoResult("lacks it" if UNKNOWN_USAGE.search(said) else f"exits {process.returncode}", said)

    def run(self, command: str, statuses: Container[int] = (0,)) -> str:
        """Run a command to its end, and give what it printed."""
        with self.started(command, statuses) as process:
            assert process.stdout
            return process.stdout.read()

    def charge(self, cpu_seconds: float, kibibytes: int) -> None:
        """Add one process that has ended."""
        self.cost.cpu_seconds += cpu_seconds
        self.cost.peak_megabytes = max(self.cost.peak_megabytes, kibibytes * 1024 / 1e6)

    def finish(self) -> Cost:
        """Stop the clock, and wait for whatever the commands left behind."""
        self.cost.clock_seconds = time.perf_counter() - self.began
        with contextlib.suppress(ChildProcessError):
            while True:
                _, _, usage = os.wait4(-1, 0)
                self.charge(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
        return self.cost
