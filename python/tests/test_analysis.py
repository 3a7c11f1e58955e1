"""Reads the store of version 1 that the Rust tests also keep."""

import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path

import pytest

from pydejavu import analysis
from pydejavu.analysis import Observation, Store, StoreError

VERSION_1 = Path(__file__).parents[2] / "dejavu-store/tests/stores/version-1.db"
HOSTILE = "</script>'; DROP TABLE runs; --"


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(VERSION_1, tmp_path / "my runs?#%.db"))


@pytest.fixture
def store(path):
    return Store(path)


def change(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)


def numbers(verdicts):
    return [verdict.event_number for verdict in verdicts]


def test_walks_from_properties_to_observations(store):
    assert [p.name for p in store.properties] == ["quick", "opened"]
    everything, only_violations = store.property("quick").runs
    assert (everything.stores_all, only_violations.stores_all) == (True, False)
    assert numbers(everything.verdicts) == [1, 2, 3]
    (violation,) = only_violations.verdicts
    assert (violation.holds, violation.args, violation.line) == (False, ("7", "1.5"), 3)
    assert violation.observations == [
        Observation("n", "7", "call", 3, 30.5),
        Observation("duration", "1.5", "call", 3, 30.5),
    ]


def test_a_run_tells_what_was_checked(store):
    run = store.runs[0]
    assert (run.spec_file, run.traces) == ("calls.qtl", ("calls.timed.csv",))
    assert (run.status, run.first_event, run.last_event) == ("finished", 1, 9)
    assert run.started_at <= run.ended_at and run.started_at.tzinfo == timezone.utc
    assert run.event_counts == {"call": 3, "close": 4, "open": 1, "tick": 1}
    assert run.properties == store.properties
    assert len(run.violations) == 4


def test_satisfied_verdicts_name_the_atom_that_decided(store):
    satisfied = store.property("quick").verdicts.where(holds=True)
    assert [(v.args, v.atom, v.atom_holds) for v in satisfied] == [
        (("5", "2.3e-05"), "duration <= 1", True),
        (("11", "1.115589"), "n <= 10", False),
    ]


def test_filters_combine(store):
    verdicts = store.runs[0].verdicts
    assert numbers(verdicts.where(property="opened", holds=False)) == [6, 7, 8]
    assert numbers(verdicts.where(value=11)) == [2]
    assert numbers(verdicts.where(value=HOSTILE)) == [8]
    assert numbers(verdicts.where(bindings={"n": 5, "duration": "2.3e-05"})) == [1]
    assert numbers(verdicts.where(bindings={"duration": 5})) == []
    assert numbers(verdicts.where(since=20).where(until=40)) == [2, 3, 4]
    assert numbers(verdicts.where(since=datetime.fromtimestamp(70, timezone.utc))) == [7, 8]
    assert numbers(verdicts.where(event="open")) == [4]
    assert len(store.violations.where(run=2)) == 4


def test_ambiguous_filters_are_errors(store):
    with pytest.raises(KeyError, match="opned"):
        store.verdicts.where(property="opned")
    with pytest.raises(ValueError, match="time zone"):
        store.verdicts.where(since=datetime.fromisoformat("2020-01-01"))


def test_counts_by_a_variable(store):
    assert list(store.violations.count_by("line").items()) == [("b", 4), (HOSTILE, 2)]


def test_rows_keep_variables_apart_from_columns(store):
    quick, opened, *_ = store.runs[0].violations.rows()
    assert (quick["property"], quick["n"], quick["time"]) == ("quick", "7", 30.5)
    assert (opened["line"], opened["$line"]) == (6, "b")


def test_first_violations_have_explanations(store):
    satisfied, _, violated = store.property("quick").runs[0].verdicts
    assert satisfied.explanation == []
    assert (violated.explanation[0].depth, violated.explanation[0].holds) == (0, False)
    assert any(claim.depth > 0 and "1.5 <= 1" in claim.text for claim in violated.explanation)


def test_pages_miss_nothing(store, monkeypatch):
    whole = list(store.violations)
    monkeypatch.setattr(analysis, "_PAGE", 3)
    assert list(store.violations) == whole and len(whole) == 8


@pytest.mark.parametrize(
    ("sql", "message"),
    [("PRAGMA user_version = 3", "version 3"), ("PRAGMA application_id = 0", "not a verdict")],
)
def test_other_databases_are_refused_untouched(path, sql, message):
    change(path, sql)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=message):
        Store(path)
    assert path.read_bytes() == before


def test_other_files_are_refused(tmp_path):
    with pytest.raises(FileNotFoundError):
        Store(tmp_path / "missing.db")
    with pytest.raises(StoreError, match="not a database"):
        Store(__file__)
