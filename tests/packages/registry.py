"""Packs the npm packages, and serves them from a registry on the loopback address."""

import json
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

CHECKOUT = Path(__file__).parents[2]


@cache
def this_platform():
    return subprocess.check_output(["node", "-p", "process.platform + '-' + process.arch"], text=True).strip()


def pack(folder, binary):
    """Packs the binary for this platform, and for two others a file that cannot run."""
    binaries = dict.fromkeys(["linux-arm64", "win32-x64"], CHECKOUT / "LICENSE") | {this_platform(): binary}
    builds = [f"{platform}={path}" for platform, path in binaries.items()]
    subprocess.run(["node", CHECKOUT / "npm/pack.mjs", folder, *builds], check=True)
    return folder


def manifest_of(tarball):
    with tarfile.open(tarball) as archive:
        return json.load(archive.extractfile("package/package.json"))


class Registry(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.bodies.get(unquote(self.path))
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder, monkeypatch):
    """While it lasts, npm knows the packages in this folder, and no others."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        origin = f"http://127.0.0.1:{server.server_port}"
        server.bodies = {}
        for tarball in folder.glob("*.tgz"):
            manifest = manifest_of(tarball) | {"dist": {"tarball": f"{origin}/{tarball.name}"}}
            name, version = manifest["name"], manifest["version"]
            listing = {"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}}
            server.bodies[f"/{name}"] = json.dumps(listing).encode()
            server.bodies[f"/{tarball.name}"] = tarball.read_bytes()
        monkeypatch.setenv("npm_config_registry", origin)
        monkeypatch.setenv("npm_config_offline", "false")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
