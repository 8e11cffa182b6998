import os
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

TO_RUN = ["HOME", "TMPDIR", "LANG", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP"]
TO_FIND_THE_MODEL = ["XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HF_ENDPOINT", "SSL_CERT_FILE", "HTTPS_PROXY"]


def pytest_addoption(parser):
    parser.addoption("--binary", type=Path, help="the binary to pack for npx")
    parser.addoption("--wheel", type=Path, help="the wheel for uvx")


@pytest.fixture(autouse=True, scope="session")
def cleared_environment(tmp_path_factory):
    """No key, no optotype on the path, and no way to a public registry."""
    nowhere = tmp_path_factory.mktemp("settings")
    inherited = {name: os.environ[name] for name in TO_RUN + TO_FIND_THE_MODEL if name in os.environ}
    folders = [folder for folder in os.get_exec_path() if not Path(folder, "optotype").exists()]
    settings = {
        "PATH": os.pathsep.join(folders),
        "npm_config_userconfig": str(nowhere / "user"),
        "npm_config_globalconfig": str(nowhere / "global"),
        "npm_config_offline": "true",
        "npm_config_noproxy": "127.0.0.1",
        "npm_config_audit": "false",
        "npm_config_update_notifier": "false",
        "UV_NO_CONFIG": "1",
        "UV_OFFLINE": "1",
        "UV_PYTHON": sys.executable,
    }
    with patch.dict(os.environ, inherited | settings, clear=True):
        yield


@pytest.fixture(autouse=True)
def empty_folder_and_caches(monkeypatch, tmp_path):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    # With a space in their names, a printed path must be quoted.
    for name in ["npm_config_cache", "UV_CACHE_DIR", "UV_TOOL_DIR"]:
        monkeypatch.setenv(name, str(tmp_path / f"new {name}"))
