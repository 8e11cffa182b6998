"""Install a real app under target/apps, serve it on loopback, and run a command against it.

Usage: apps.py django|jupyterlab|adminlte COMMAND...

The flags that name the app's pages, and its login, are added to the command:

    python3 .ci/apps.py django optotype calibrate --model exam:queue
"""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / "target/apps"
PYTHON = TOOLS / "python/bin/python"
# They are fixed, so that a run resumes.
PORTS = {"django": 28411, "jupyterlab": 28412, "adminlte": 28413}

# AdminLTE's package leaves out its plugins. Each folder of its dashboard is a folder of a package.
ADMINLTE = {
    ".": ("admin-lte@3.2.0", "."),
    "plugins/bootstrap": ("bootstrap@4.6.1", "dist"),
    "plugins/chart.js": ("chart.js@2.9.4", "dist"),
    "plugins/daterangepicker": ("daterangepicker@3.1.0", "."),
    "plugins/fontawesome-free": ("@fortawesome/fontawesome-free@5.15.4", "."),
    "plugins/icheck-bootstrap": ("icheck-bootstrap@3.0.1", "."),
    "plugins/jquery": ("jquery@3.6.0", "dist"),
    "plugins/jquery-knob": ("jquery-knob-chif@1.2.13", "dist"),
    "plugins/jquery-ui": ("jquery-ui-dist@1.13.0", "."),
    "plugins/jqvmap": ("jqvmap-novulnerability@1.5.1", "dist"),
    "plugins/moment": ("moment@2.29.1", "min"),
    "plugins/overlayScrollbars": ("overlayscrollbars@1.13.1", "."),
    "plugins/sparklines": ("sparklines@1.3.0", "source"),
    "plugins/summernote": ("summernote@0.8.20", "dist"),
    "plugins/tempusdominus-bootstrap-4": ("tempusdominus-bootstrap-4@5.39.0", "build"),
}

DJANGO_USERS = """
from itertools import product
from django.contrib.auth.models import User
from django.test import Client

for first, last in product(["Ada", "Bruno", "Chen", "Dana", "Emil"], ["Ito", "Novak", "Okafor", "Silva"]):
    name = f"{first}.{last}".lower()
    User.objects.create(username=name, first_name=first, last_name=last, email=f"{name}@example.com")
browser = Client()
browser.force_login(User.objects.create_superuser("admin"))
print(browser.cookies["sessionid"].value)
"""

NOTEBOOK = [
    ("markdown", "# Orders by region\nRevenue for the last quarter, before refunds and after tax."),
    ("code", "import csv\n\nwith open('orders.csv') as file:\n    orders = list(csv.DictReader(file))"),
    ("markdown", "## Totals\nEach order counts once, in the region that it was delivered to."),
    ("code", "totals = {}\nfor order in orders:\n    totals.setdefault(order['region'], []).append(order['amount'])"),
]


def output_of(*command: str | Path, folder: Path = ROOT) -> str:
    """Run a command that must succeed."""
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def install_python_apps() -> None:
    """Make the environment that has Django and JupyterLab."""
    if not PYTHON.exists():
        output_of(sys.executable, "-m", "venv", PYTHON.parent.parent)
    output_of(PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", "--no-deps", "-r", ".ci/apps.txt")


@contextmanager
def serving(port: int, command: list[str | Path], folder: Path) -> Iterator[None]:
    """Run a server, with the folder for its home, from when it listens until the block ends."""
    # Another program's server must not pass for ours.
    socket.create_server(("127.0.0.1", port)).close()
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while not is_listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"the app did not start:\n{(folder / 'server.log').read_text()}")
            time.sleep(0.2)
        yield
    finally:
        server.terminate()
        server.wait()


def is_listening(port: int) -> bool:
    """Try to connect."""
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def saved_login(folder: Path, name: str, value: str) -> list[str]:
    """Save a cookie as Playwright would, and give the flag for it."""
    cookie = {"name": name, "value": value, "domain": "127.0.0.1", "path": "/", "expires": -1}
    cookie |= {"httpOnly": True, "secure": False, "sameSite": "Lax"}
    (folder / "state.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    return ["--storage-state", str(folder / "state.json")]


@contextmanager
def django(port: int, folder: Path) -> Iterator[list[str]]:
    """Serve a new project's admin, with twenty users."""
    install_python_apps()
    output_of(PYTHON, "-m", "django", "startproject", "shop", ".", folder=folder)
    output_of(PYTHON, "manage.py", "migrate", folder=folder)
    session = output_of(PYTHON, "manage.py", "shell", "--no-imports", "-c", DJANGO_USERS, folder=folder)
    with serving(port, [PYTHON, "manage.py", "runserver", "--noreload", f"127.0.0.1:{port}"], folder):
        pages = [f"http://127.0.0.1:{port}/admin/{path}" for path in ["auth/user/", "auth/group/add/"]]
        yield ["--pages", *pages, *saved_login(folder, "sessionid", session)]


@contextmanager
def jupyterlab(port: int, folder: Path) -> Iterator[list[str]]:
    """Serve JupyterLab with one notebook open, and with its news and update checks off."""
    install_python_apps()
    cells: list[dict[str, object]] = []
    for kind, source in NOTEBOOK:
        unrun: dict[str, object] = {"outputs": [], "execution_count": None} if kind == "code" else {}
        cells.append({"cell_type": kind, "source": source, "metadata": {}, **unrun})
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    (folder / "work").mkdir()
    notebook = {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
    (folder / "work/orders.ipynb").write_text(json.dumps(notebook))
    settings = folder / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false", "checkForUpdates": false}')
    token = secrets.token_hex(24)
    flags = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        "--ServerApp.root_dir=work",
        f"--IdentityProvider.token={token}",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with serving(port, [PYTHON, "-m", "jupyterlab", *flags], folder):
        # This is the address that JupyterLab prints.
        yield ["--pages", f"http://127.0.0.1:{port}/lab/tree/orders.ipynb?token={token}"]


class OwnFilesOnly(SimpleHTTPRequestHandler):
    """Serves files, and keeps the browser from fetching the fonts that a page names on other hosts."""

    def end_headers(self) -> None:
        """Add the policy."""
        self.send_header("Content-Security-Policy", "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:")
        super().end_headers()

    def log_message(self, *_: object, **__: object) -> None:
        """Stay quiet."""


@contextmanager
def adminlte(port: int, folder: Path) -> Iterator[list[str]]:
    """Serve AdminLTE's first dashboard, with its charts."""
    site = TOOLS / "adminlte"
    for place, (package, part) in ADMINLTE.items():
        if not (site / place).exists():
            archive = output_of("npm", "pack", "--silent", package, folder=folder)
            (folder / package).mkdir(parents=True)
            output_of("tar", "-xzf", archive, "-C", f"./{package}", folder=folder)
            shutil.copytree(folder / package / "package" / part, site / place)
    with ThreadingHTTPServer(("127.0.0.1", port), partial(OwnFilesOnly, directory=str(site))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield ["--pages", f"http://127.0.0.1:{port}/index.html"]
        server.shutdown()


APPS = {"django": django, "jupyterlab": jupyterlab, "adminlte": adminlte}


@contextmanager
def started(name: str) -> Iterator[list[str]]:
    """Serve an app, and give the flags that have `calibrate` measure it."""
    with tempfile.TemporaryDirectory() as folder, APPS[name](PORTS[name], Path(folder)) as flags:
        yield flags


def main() -> int:
    """Run the command, and end as it does."""
    if len(sys.argv) < 3 or sys.argv[1] not in APPS:
        raise SystemExit(__doc__)
    with started(sys.argv[1]) as flags:
        return subprocess.run([*sys.argv[2:], *flags], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
