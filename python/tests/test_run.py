"""`Monitor.run`"""

import gzip
import os
import pickle
import signal
import threading
from pathlib import Path

import pytest
from specs import FILES, TIMED

from pydejavu import CastError, EventError, Monitor, TraceError
from pydejavu.analysis import Store


def test_violations_have_their_place(write):
    monitor = Monitor(FILES)
    monitor.step("open", "a")
    run = monitor.run([write("a.csv", "close,a\n\nclose,b\n"), Path(write("b.csv", "close,c\n"))])
    assert (run.passed, run.events, run.counts) == (False, 3, {"opened": 2})
    assert [(v.number, v.file, v.line) for v in run.violations] == [
        (3, "a.csv", 3),
        (4, "b.csv", 1),
    ]
    assert run.violations[-1:] == [run.violations[-1]] == [run.violations[1]]
    with pytest.raises(IndexError):
        run.violations[-3]
    assert Path("output/resultFile").read_text() == "3\n4\n"


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", b"shut;7\n", {}),
        ("a.csv", b"shut|7\n", {"separator": "|"}),
        ("a.csv", b"other,event,number\n1,shut,7\n", {}),
        ("a.csv", b"kind,id\nshut,7\n", {"name_field": "kind", "fields": {"number": "id"}}),
        ("a.csv", b"title\nSHUT,7,1\n", {"skip_rows": 1, "ignore_case": True, "timed": True}),
        ("a.csv.gz", gzip.compress(b"shut,7\n", mtime=0), {}),
        ("-a.jsonl", b'{"event": "shut", "number": 7}\n', {}),
    ],
)
def test_it_reads_what_the_command_line_reads(name, content, options):
    Path(name).write_bytes(content)
    monitor = Monitor(FILES)

    @monitor.on("shut")
    def shut(number: int):
        return "close", number + 1

    assert [v.values for v in monitor.run(name, **options).violations] == [("8",)]


def test_parsers_apply(write):
    monitor = Monitor(FILES)
    monitor.register_parser("raw", lambda raw: ("close", [], "close," + raw["args"][1]))
    assert monitor.run(write("a.csv", "raw,a,b\n")).violations[0].values == ("b",)


def test_callbacks_and_fail_fast(write):
    trace, seen = write("a.csv", "close,a\nopen,b\nclose,c\n"), []
    run = Monitor(FILES).run(trace, on_violation=seen.append)
    assert ([v.line for v in seen], len(run.violations), run.counts) == ([1, 3], 0, {"opened": 2})
    run = Monitor(FILES).run(trace, on_violation=seen.append, keep_violations=True)
    assert seen[2:] == run.violations == seen[:2]
    assert Monitor(FILES).run(trace, fail_fast=True).events == 1


def test_errors_say_where(write):
    with pytest.raises(EventError, match=r"a\.csv:2: `close` takes 1 value") as raised:
        Monitor(FILES).run(write("a.csv", "close,a\nclose,a,b\n"))
    error = raised.value
    assert (error.file, error.line, error.events_processed) == ("a.csv", 2, 1)
    assert len(error.partial_results.violations) == 1
    copy = pickle.loads(pickle.dumps(error))
    assert (copy.line, copy.partial_results.violations) == (2, error.partial_results.violations)
    with pytest.raises(TraceError, match="no times"):
        Monitor(TIMED).run("a.csv")
    with pytest.raises(FileNotFoundError):
        Monitor(FILES).run("missing.csv")
    with pytest.raises(ValueError, match="--no-such"):
        Monitor(FILES).run("a.csv", no_such=1)


def test_bad_events_can_be_skipped_but_not_a_handlers_exception(write, capsys):
    monitor = Monitor(FILES)

    @monitor.on("p")
    def p(number: int):
        return "open", 1 // number

    trace = write("a.csv", "p,x\np,1,2\np,1\n")
    with pytest.raises(CastError):
        monitor.run(trace)
    run = monitor.run(trace, on_bad_event="skip")
    assert (run.passed, run.bad_events, run.events) == (False, 2, 1)
    assert "a.csv:2: Event 'p' expects" in capsys.readouterr().err
    with pytest.raises(ZeroDivisionError) as raised:
        monitor.run(write("b.csv", "p,1\np,0\n"), on_bad_event="skip")
    assert "b.csv:2" in raised.value.__notes__[0]


def test_printing_keeps_its_order_with_handlers(write, capsys):
    monitor = Monitor(FILES, i_statistics=True)
    monitor.register_event("say", lambda: print("said"))
    monitor.run(write("a.csv", "close,a\nsay\n#end#\n"))
    printed = capsys.readouterr().out
    assert printed.index("***") < printed.index("said") < printed.index("1 errors")


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_waiting_run_lets_threads_work_and_can_be_interrupted(write):
    monitor, trace, seen = Monitor(FILES), write("a.csv", ""), threading.Event()

    def append_then_interrupt():
        with open(trace, "a") as file:
            file.write("close,a\n")
        seen.wait(30)
        signal.raise_signal(signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.1, append_then_interrupt).start()
    with pytest.raises(KeyboardInterrupt) as raised:
        monitor.run(trace, follow=True, on_violation=lambda _: seen.set())
    signal.signal(signal.SIGINT, handler)
    assert raised.value.partial_results.counts == {"opened": 1}
    assert monitor.step("open", "a")


@pytest.mark.parametrize("trace", ["", "tick\n"])
def test_a_run_that_checked_nothing_has_not_passed(write, trace):
    run = Monitor(FILES).run(write("a.csv", trace), store="runs.db")
    assert (run.passed, bool(run), run.unexercised) == (False, False, ["opened"])
    assert "not passed" in repr(run)
    assert pickle.loads(pickle.dumps(run)).unexercised == ["opened"]
    assert Monitor(FILES).run("a.csv", allow_vacuous=True, store="runs.db").passed
    stored = [(run.status, run.vacuous, run.gaps) for run in Store("runs.db").runs]
    assert stored == [("error", True, 0), ("finished", False, 0)]


def test_events_that_no_property_uses_do_not_count(write):
    spec = "event open(f), x(f) prop p : Forall f . x(f) -> P x(f)"
    run = Monitor(spec).run(write("a.csv", "open,a\n"))
    assert (run.passed, run.unexercised) == (False, ["p"])


def test_earlier_events_count(write):
    monitor = Monitor(FILES)
    monitor.step("open", "a")
    run = pickle.loads(pickle.dumps(monitor)).run(write("a.csv", "tick\n"))
    assert (run.passed, run.unexercised) == (True, [])


def test_a_spec_without_properties_does_not_pass(write):
    assert not Monitor("event open(f)").run(write("a.csv", "open,a\n"), allow_vacuous=True)


def test_a_run_that_failed_has_not_passed(write):
    monitor = Monitor(FILES, store="runs.db")
    assert monitor.run(write("a.csv", "open,a\n"))
    Path("b.csv.gz").write_bytes(gzip.compress(b"open,b\n")[:12])
    with pytest.raises(TraceError) as raised:
        monitor.run("b.csv.gz")
    assert not raised.value.partial_results.passed
    assert Store("runs.db").runs[0].status == "error"


def test_skipped_events_are_located_in_the_store(write):
    Monitor(FILES).run(write("a.csv", "open,a\nclose\n"), on_bad_event="skip", store="runs.db")
    assert list(Store("runs.db").query("SELECT file, line FROM unjudged")[0]) == ["a.csv", 2]


def test_a_doubtful_first_row_is_warned_of(write, capsys):
    assert Monitor(FILES).run(write("a.csv", "Report\nopen,a\n")).events == 2
    assert "`Report` was counted as an event" in capsys.readouterr().err


def test_lost_input_is_counted_and_the_run_goes_on(write, capsys):
    monitor, trace = Monitor(FILES), write("a.csv", "close,first\n" + "open,a\n" * 500_000)

    def truncate_then_stop(violation):
        if violation.values != ("first",):
            raise KeyboardInterrupt
        write("a.csv", "close,last\n")

    with pytest.raises(KeyboardInterrupt) as raised:
        monitor.run(
            trace,
            follow=True,
            on_bad_event="skip",
            on_violation=truncate_then_stop,
            store="runs.db",
        )
    assert raised.value.partial_results.gaps == Store("runs.db").runs[0].gaps == 1
    pickle.loads(pickle.dumps(monitor)).stat()
    printed = capsys.readouterr()
    assert "input may be lost" in printed.err
    assert "1 gaps" in printed.out
