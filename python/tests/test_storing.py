"""Writing to a verdict store."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from specs import FILES

from pydejavu import DejaVuError, Monitor


def rows(query):
    with closing(sqlite3.connect("runs.db")) as connection:
        return connection.execute(query).fetchall()


def stored():
    return rows("SELECT event_number, holds FROM verdicts ORDER BY id")


def test_a_run_stores_what_the_command_does(write):
    spec, trace = write("a.qtl", FILES), write("a.csv", "open,a\nclose,a\nclose,b\n")
    monitor = Monitor(FILES)
    monitor.run(trace, store="runs.db", store_all=True)
    monitor.step("close", "c")
    ours = stored()
    assert ours == [(1, 1), (2, 1), (3, 0)]
    command = [f"{sys.prefix}/bin/dejavu", "check", spec, trace, "--store=runs.db", "--store-all"]
    assert subprocess.run(command, capture_output=True).returncode == 1
    assert stored() == ours * 2
    assert rows("SELECT status, traces FROM runs") == [("finished", '["a.csv"]')] * 2
    assert rows("SELECT count(*) FROM explanations") == [(2,)]
    with pytest.raises(ValueError, match="seen no event"):
        monitor.run(trace, store="runs.db", store_all=True)


def test_single_events_reach_the_store_while_the_monitor_is_idle():
    with Monitor(FILES, store="runs.db") as monitor:
        monitor.step("open", "a")
        monitor.step("close", "b")
        deadline = time.monotonic() + 30
        while not stored() and time.monotonic() < deadline:
            time.sleep(0.01)
        assert stored() == [(2, 0)]
        assert rows("SELECT status FROM runs") == [("unfinished",)]
    assert rows("SELECT status FROM runs") == [("finished",)]


def test_the_store_says_how_a_monitor_ended():
    with pytest.raises(KeyError), Monitor(FILES, store="runs.db"):
        raise KeyError("gone")
    program = f"import pydejavu; pydejavu.Monitor({FILES!r}, store='runs.db').step('close', 1)"
    subprocess.run([sys.executable, "-c", program], check=True)
    endings = [("error", "KeyError: 'gone'"), ("stopped", None)]
    assert rows("SELECT status, error FROM runs ORDER BY id") == endings
    assert stored() == [(1, 0)]


def test_another_file_is_not_taken_for_a_store(write):
    with pytest.raises(DejaVuError, match=r"notes\.txt"):
        Monitor(FILES, store=write("notes.txt", "mine\n" * 100))
