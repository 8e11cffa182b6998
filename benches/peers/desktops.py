"""Captures of real desktop programs under Xvfb, taken through Pillow as PyAutoGUI takes them.

Run it with a folder's name to save the captures that are for tuning.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import ImageGrab
from screenshots import Screenshot

# Debian's mate-backgrounds.
PICTURES = Path("/usr/share/backgrounds/mate")
LICENCES = Path("/usr/share/common-licenses")
MOST_SECONDS_TO_OPEN = 60
SECONDS_TO_DRAW = 1.5


@dataclass(frozen=True)
class Window:
    """A program, and its window's left, top, width and height in hundredths of the screen."""

    command: str
    place: tuple[int, int, int, int]


@dataclass(frozen=True)
class Desktop:
    """Windows over a wallpaper."""

    name: str
    size: tuple[int, int]
    wallpaper: str
    windows: list[Window]
    theme: str = "Adwaita"


FULL = (0, 0, 100, 96)
LEFT = (0, 0, 50, 96)
RIGHT = (50, 0, 50, 96)
MIDDLE = (12, 8, 72, 78)
CORNER = (55, 45, 42, 48)
DARK = "Adwaita:dark"

FOR_TUNING = [
    Desktop("notes", (1920, 1080), "nature/Dune.jpg", [Window(f"mousepad {LICENCES}/GPL-3", MIDDLE)]),
    Desktop("viewer", (2560, 1440), "nature/Aqua.jpg", [Window(f"gpicview {PICTURES}/nature/Garden.jpg", MIDDLE)]),
    Desktop("widgets", (2560, 1440), "nature/Storm.jpg", [Window("gtk3-widget-factory", FULL)], DARK),
    Desktop(
        "folders",
        (1920, 1200),
        "desktop/Stripes.png",
        [Window("pcmanfm /usr/share", LEFT), Window("lxterminal --no-remote -e top -d 60", CORNER)],
    ),
]
# Report these, and never tune on them.
HELD_OUT = [
    Desktop("calculator", (1920, 1080), "nature/LadyBird.jpg", [Window("galculator", CORNER)]),
    Desktop("paint", (1920, 1200), "nature/Wood.jpg", [Window(f"mtpaint {PICTURES}/nature/TwoWings.jpg", FULL)]),
    Desktop("demo", (1920, 1080), "desktop/GreenTraditional.jpg", [Window("gtk3-demo", MIDDLE)]),
    Desktop("icons", (2560, 1440), "nature/Blinds.jpg", [Window("gtk3-icon-browser", FULL)]),
    Desktop(
        "editor",
        (2560, 1440),
        "nature/RainDrops.jpg",
        [Window(f"mousepad {LICENCES}/Apache-2.0", LEFT), Window("pcmanfm /usr/lib", RIGHT)],
        DARK,
    ),
    Desktop(
        "photographs",
        (2560, 1600),
        "desktop/Ubuntu-Mate-Cold-no-logo.png",
        [Window(f"pcmanfm {PICTURES}/nature", MIDDLE), Window(f"gpicview {PICTURES}/nature/FreshFlower.jpg", CORNER)],
    ),
]


@contextmanager
def running(words: list[str], variables: dict[str, str]) -> Iterator["subprocess.Popen[str]"]:
    """Run a program until the block ends."""
    quiet = subprocess.DEVNULL
    with subprocess.Popen(words, env=variables, stdout=subprocess.PIPE, stderr=quiet, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def xdotool(variables: dict[str, str], *words: object) -> str:
    """Give what it prints."""
    command = ["xdotool", *map(str, words)]
    return subprocess.run(command, env=variables, capture_output=True, text=True, check=False).stdout.strip()


def open_window(stack: ExitStack, window: Window, screen: tuple[int, int], variables: dict[str, str]) -> None:
    """Start a program, wait until its window has the focus, and put that in its place."""
    before = xdotool(variables, "getactivewindow")
    stack.enter_context(running(window.command.split(), variables))
    deadline = time.monotonic() + MOST_SECONDS_TO_OPEN
    while (opened := xdotool(variables, "getactivewindow")) in ("", before):
        if time.monotonic() > deadline:
            raise TimeoutError(f"`{window.command}` opened no window")
        time.sleep(0.2)
    left, top, width, height = (share * side // 100 for share, side in zip(window.place, screen * 2, strict=True))
    xdotool(variables, "windowsize", opened, width, height, "windowmove", opened, left, top)


def photograph(desktop: Desktop, folder: Path) -> Screenshot:
    """Set a desktop up on a display and in a home folder of its own, and capture it."""
    width, height = desktop.size
    home = folder / f"{desktop.name}-home"
    home.mkdir()
    (home / ".jwmrc").write_text('<JWM><Tray x="0" y="-1" height="32"><TaskList/></Tray></JWM>')
    variables = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", "GTK_THEME": desktop.theme}
    # No program is to find, or start, a session's bus.
    variables |= {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "NO_AT_BRIDGE": "1"}
    with ExitStack() as stack:
        words = f"Xvfb -displayfd 1 -noreset -nolisten tcp -dpi {height // 11} -screen 0 {width}x{height}x24"
        server = stack.enter_context(running(words.split(), variables))
        assert server.stdout
        variables["DISPLAY"] = f":{int(server.stdout.readline())}"
        subprocess.run(["xwallpaper", "--zoom", PICTURES / desktop.wallpaper], env=variables, check=True)
        stack.enter_context(running(["jwm"], variables))
        for window in desktop.windows:
            open_window(stack, window, desktop.size, variables)
        time.sleep(SECONDS_TO_DRAW)
        pixels = ImageGrab.grab(xdisplay=variables["DISPLAY"])
    taken = Screenshot(folder / f"{desktop.name}.png", folder / f"{desktop.name}.jpg")
    pixels.save(taken.png)
    pixels.save(taken.jpeg, quality=90)
    return taken


def capture(folder: Path, desktops: list[Desktop] = HELD_OUT) -> list[Screenshot]:
    """Capture each desktop."""
    return [photograph(desktop, folder) for desktop in desktops]


if __name__ == "__main__":
    capture(Path(sys.argv[1]).resolve(), FOR_TUNING)
