from pathlib import Path

import pytest

from pydejavu import Monitor


@pytest.fixture(autouse=True)
def fresh_process(tmp_path, monkeypatch):
    """Each test starts in an empty directory, with no monitor yet."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Monitor, "_newest", None)
    Monitor._pending_handlers.clear()
    Monitor._pending_parsers.clear()


@pytest.fixture
def write():
    def write(name, text):
        Path(name).write_text(text, encoding="utf-8")
        return name

    return write
