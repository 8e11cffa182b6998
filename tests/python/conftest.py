import os

import pytest

INHERITED = {"PATH", "HOME", "TMPDIR", "LANG", "PYTEST_CURRENT_TEST", "SYSTEMROOT", "TEMP"}


@pytest.fixture(autouse=True)
def cleared_environment(monkeypatch, tmp_path):
    """No test inherits a key or a base URL, or lets a library write its logs in the checkout."""
    monkeypatch.chdir(tmp_path)
    for name in set(os.environ) - INHERITED:
        monkeypatch.delenv(name)
