"""What the package adds to PyDejaVu's API."""

import gc
import os
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from specs import FILES, TIMED

from pydejavu import EventError, Monitor, SpecError


def test_step_gives_a_verdict_with_bindings():
    monitor = Monitor(FILES + " prop quiet : !alarm")
    assert monitor.step("open", 7)
    verdict = monitor.step("close", 8, time=1.5)
    assert not verdict
    assert (verdict["opened"], verdict["quiet"], verdict.skipped) == (False, True, False)
    (found,) = verdict.violations
    assert (found.property, found.event, found.values) == ("opened", "close", ("8",))
    assert (found.bindings, found.time, found.file) == ({"f": "8"}, 1.5, None)
    assert str(found) == "opened violated on event 2: close(8)"
    assert monitor.counts == {"opened": 1, "quiet": 0}


def test_times():
    monitor, start = Monitor(TIMED), datetime(2030, 1, 1, tzinfo=timezone.utc)
    monitor.step("request", "a", time=start)
    assert monitor.step("reply", "a", time="2030-01-01T02:00:05+02:00")
    assert not monitor.step("reply", "a", time=start + timedelta(seconds=5, microseconds=1))
    assert monitor.time == start.timestamp() + 5.000001
    for bad in start, datetime(2031, 1, 1), "soon", float("nan"):
        with pytest.raises(EventError, match="time"):
            monitor.step("reply", "a", time=bad)


def test_a_handler_yields_several_events_and_sees_each_verdict():
    monitor, seen = Monitor(FILES), []

    @monitor.on("both")
    def both(file):
        yield "close", file
        seen.append((monitor.last_eval("opened"), monitor.time))
        yield None
        yield "open", file

    assert monitor.verify.process_event("both,a", time=3) == {
        "Original Event": "both,a",
        "Modified Event": "close,a\nopen,a",
        "Eval result": "opened=false",
    }
    assert monitor.step("both", "a", time=4)
    assert seen == [(False, 3), (True, 4)]


def test_a_handler_may_feed_its_own_monitor(write):
    monitor = Monitor(FILES)

    @monitor.on("shut")
    def shut(file):
        monitor.step("open", file)
        return "close", file

    assert monitor.step("shut", "a")
    assert monitor.run(write("a.csv", "shut,b\n"))
    assert monitor.events == 4


def test_threads_share_a_monitor(write):
    monitor, trace = Monitor(FILES), write("a.csv", "close,a\n" * 20000)
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(monitor.run, trace) for _ in range(2)]
        steps = [monitor.step("close", "b").violations[0] for _ in range(2000)]
    found = [*steps, *runs[0].result().violations, *runs[1].result().violations]
    assert sorted(violation.number for violation in found) == list(range(1, 42001))


def test_a_spec_error_shows_the_diagnostics(write):
    with pytest.raises(SpecError, match=r"(?s)bad\.qtl:1:12.*p\(x\)") as raised:
        Monitor(Path(write("bad.qtl", "prop a : p(x)")))
    assert raised.value.messages == ["the variable `x` is free"]
    assert pickle.loads(pickle.dumps(raised.value)).messages == raised.value.messages
    assert os.listdir() == ["bad.qtl"]


def test_warnings_are_logged(capsys):
    with Monitor("pred unused = p  prop a : !q") as monitor:
        monitor.step("r")
    warnings = capsys.readouterr().err
    assert "unused" in warnings
    assert "verdicts say nothing" in warnings


def test_one_argument_moves_the_files_or_turns_them_off():
    Monitor(FILES, directory=None).step("close", "a")
    assert os.listdir() == []
    Monitor(FILES, directory="here/there").step("close", "a")
    assert sorted(os.listdir("here/there")) == ["logs", "output"]
    assert Path("here/there/output/ast.dot").read_text().startswith("digraph")
    assert Path("here/there/output/resultFile").read_text() == "1\n"


def test_a_monitor_that_is_replaced_leaves_no_file(write):
    for _ in range(3):
        monitor = Monitor(write("a.qtl", FILES))
        monitor.step("close", "a")
    assert sorted(os.listdir("output")) == ["ast.dot", "resultFile"]


def test_a_result_file_has_one_writer(write):
    spec, trace = write("a.qtl", FILES), write("a.csv", "open,a\nclose,b\n")
    results = Path("output/resultFile")
    check = [f"{sys.prefix}/bin/dejavu", "check", spec, f"--result-file={results}"]
    others = [*check, trace], [sys.executable, "-m", "pydejavu", "--qtl", spec, "--trace", trace]
    with Monitor(FILES) as monitor:
        monitor.step("close", "a")
        for command in others:
            other = subprocess.run(command, capture_output=True, text=True)
            assert (other.returncode, "another run is using it" in other.stderr) == (2, True)
        assert results.read_text() == "1\n"
    monitor.step("close", "a")
    assert results.read_text() == "1\n2\n"
    with subprocess.Popen([*check, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdin.write(b"close,a\n")
        other.stdin.flush()
        assert b"violated" in other.stdout.readline()
        with pytest.warns(RuntimeWarning, match=r"resultFile.*another run is using it"):
            Monitor(FILES).verify(["open,a", "close,b"])
    assert results.read_text() == "1\n"
    assert [path.read_text() for path in results.parent.glob("resultFile.process-*")] == ["2\n"]


def test_a_monitor_that_is_only_half_kept_still_makes_way():
    first = Monitor(FILES).verify
    Monitor(FILES).verify(["open,a", "close,b"])
    first("close,a")
    assert Path("output/resultFile").read_text() == "2\n"


FINES = "prop fined : Forall f . (Payment(f) -> P Create_Fine(f))"


def through_handler(monitor, name):
    monitor.register_event("raw", lambda: (name, "a"))
    monitor.step("raw")


def through_parser(monitor, name):
    monitor.register_parser("raw", lambda _: (name, ["a"], f"{name},a"))
    monitor.verify({"name": "raw"})


def through_file(monitor, name):
    Path("a.csv").write_text(f"{name},a\n")
    monitor.run("a.csv")


WAYS_IN = [
    lambda monitor, name: monitor.step(name, "a"),
    lambda monitor, name: monitor.verify(f"{name},a"),
    lambda monitor, name: monitor.verify([{"name": name, "args": ["a"]}]),
    lambda monitor, name: monitor.verify({"name": name, "args": {"f": "a"}}),
    through_parser,
    through_file,
]


@pytest.mark.parametrize("way_in", [*WAYS_IN, through_handler])
@pytest.mark.parametrize("name", ["Create Fine", "create_fine", "Create_Fine:"])
def test_a_near_miss_of_the_specs_name_is_refused(way_in, name):
    monitor = Monitor(FINES)
    for _ in range(2):
        with pytest.raises(EventError, match="`Create_Fine`"):
            way_in(monitor, name)
    way_in(monitor, "Send Fine")
    assert monitor.events == 1


@pytest.mark.parametrize("way_in", WAYS_IN)
def test_a_near_miss_of_a_handlers_name_is_refused(way_in):
    monitor = Monitor(FINES)
    monitor.register_event("log_in", lambda user: ("login", user))
    monitor.register_event("Create Fine", lambda f: ("Create_Fine", f))
    assert monitor.step("log_in", "a")
    assert monitor.step("Create Fine", "a")
    with pytest.raises(EventError, match="`log_in`"):
        way_in(monitor, "login")


def shut(file: int):
    return "close", file


def test_a_pickle_goes_on_where_the_monitor_was():
    with Monitor(FILES) as monitor:
        monitor.register_event("shut", shut)
        monitor.set_shared("key", [1])
        monitor.verify(["close,9", "open,1"])
        saved = pickle.dumps(monitor)
        monitor.verify(["open,2", "close,9"])
    copy = pickle.loads(saved)
    assert (copy.get_shared("key"), copy.last_eval("opened")) == ([1], True)
    assert copy.step("shut", "01")
    assert copy.step("shut", 2).violations[0].number == 4
    assert copy.counts == {"opened": 2}
    assert Path("output/resultFile").read_text() == "1\n4\n"


def test_a_pickle_is_planned_as_its_snapshot_was():
    # Alone, `copies` is stored as sets. The reads of `visits` make tables the better choice.
    copies = "prop copies : Forall m . Forall e . (q(m) & P (p(m) & @ P p(e))) -> @ P q(e)"
    visits = "prop visits : Forall e . Forall m . P (p(m) & @ P p(e)) -> P r(m, e)"
    monitor, copy = Monitor(f"{copies} {visits}"), Monitor()
    monitor.step("p", "a")
    monitor.step("p", "b")
    copy.__setstate__(monitor.__getstate__() | {"spec": copies})
    assert [violation.property for violation in copy.step("q", "b").violations] == ["copies"]


def test_a_pickle_of_format_1_loads():
    monitor = pickle.loads(Path(__file__).with_name("format-1.pickle").read_bytes())
    assert (monitor.events, monitor.time, monitor.get_shared("key")) == (2, 3, "value")
    assert monitor.step("reply", "a", time=6)
    assert not monitor.step("reply", "a", time=7)


def test_a_monitor_in_a_cycle_with_its_handler_is_freed():
    def make():
        monitor = Monitor(FILES)
        monitor.register_event("p", lambda: monitor.last_eval("opened"))
        return weakref.ref(monitor)

    reference = make()
    Monitor(FILES)
    gc.collect()
    assert reference() is None
