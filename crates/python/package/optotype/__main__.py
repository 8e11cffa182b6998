"""The `optotype` command."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from ._native import run_command

# Windows numbers a process's handles from the bottom, in fours, and has no simple call to list them.
_WINDOWS_HANDLES = range(4, 1 << 16, 4)


def _leave_uvx_off_the_path() -> None:
    """Let `python` mean the user's own. uvx puts its Python first, which has none of an agent's packages."""
    if "UV" not in os.environ:
        return
    site = Path(__file__).parents[1]
    has_other_packages = len(list(site.glob("*.dist-info"))) > 1
    first, _, rest = os.environ.get("PATH", "").partition(os.pathsep)
    if not has_other_packages and Path(first) == Path(sys.argv[0]).parent:
        os.environ["PATH"] = rest


def _pass_on_no_handles() -> None:
    """A venv's launcher leaves us spare copies of our pipes, which a daemon such as adb's would hold open."""
    if sys.platform == "win32":
        for handle in _WINDOWS_HANDLES:
            with suppress(OSError):
                os.set_handle_inheritable(handle, False)


def main() -> None:
    """Run it with this process's arguments."""
    _leave_uvx_off_the_path()
    _pass_on_no_handles()
    sys.exit(run_command(["optotype", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
