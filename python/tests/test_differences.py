"""One test for each way in which PyDejaVu gives a wrong answer."""

import pickle
from pathlib import Path
from typing import Optional

import pytest
from specs import FILES, TIMED, verdicts

from pydejavu import BuildError, EventError, LinkError, Monitor, SpecError, event, parser


def test_monitors_are_independent():
    first, second = Monitor(FILES), Monitor(FILES + " prop quiet : !alarm")
    first.verify("open,a")
    assert verdicts(first, "close,a") == ["opened=true"]
    assert verdicts(second, "close,a") == ["opened=false,quiet=true"]
    assert verdicts(first, "close,b") == ["opened=false"]
    assert Path("output/resultFile").read_text() == "1\n"
    assert Path("output/resultFile.1").read_text() == "3\n"


def test_decorators_attach_to_the_newest_monitor_or_the_next():
    event("early")(lambda: ["close", "early"])
    parser("raw")(lambda raw: ("close", [], "close,raw"))
    first, second = Monitor(FILES), Monitor(FILES)
    event("late")(lambda: ["close", "late"])
    events = "early", {"name": "raw"}, "late"
    assert verdicts(first, *events) == ["opened=false", "opened=false", "opened=true"]
    assert verdicts(second, *events) == ["opened=true", "opened=true", "opened=false"]


@pytest.mark.parametrize("bad", ["bid,a", "bid,a,much", "bid,a,1,2"])
def test_an_engine_fault_raises_and_changes_nothing(bad):
    monitor = Monitor("prop cheap : Forall a . Forall x . (bid(a, x) -> x < 10)")
    monitor.verify("bid,a,1")
    before = monitor.verify.engine.save()[0]
    with pytest.raises(EventError, match="bid"):
        monitor.verify(bad)
    assert monitor.verify.engine.save()[0] == before
    assert (monitor.events, monitor.last_eval("cheap")) == (1, True)
    assert verdicts(monitor, "bid,a,11") == ["cheap=false"]


def test_a_handlers_exception_propagates_and_says_how_far_the_batch_got():
    monitor = Monitor(FILES)
    monitor.register_event("close", lambda file: {}[file])
    with pytest.raises(KeyError) as raised:
        monitor.verify(["open,a", "open,b", "close,c", "open,d"])
    assert raised.value.events_processed == monitor.events == 2
    assert [r["Original Event"] for r in raised.value.partial_results] == ["open,a", "open,b"]
    assert "event 3 of the batch" in raised.value.__notes__[0]


@pytest.mark.parametrize("value", ["a,b", "[x", "", 'say "hi"', "two\nlines", " é "])
def test_values_stay_whole(value):
    monitor = Monitor(FILES)
    monitor.verify({"name": "open", "args": [value]})
    quoted = value.replace('"', '""')
    assert verdicts(monitor, f'close,"{quoted}"', "close,a") == ["opened=true", "opened=false"]


def test_true_and_one_are_different_values():
    monitor = Monitor(FILES)
    monitor.verify({"name": "open", "args": [True]})
    closes = [{"name": "close", "args": [value]} for value in (1, "TRUE")]
    assert verdicts(monitor, *closes) == ["opened=false", "opened=true"]


@pytest.mark.parametrize(
    ("value", "exact", "cut"),
    [(100.99, "100.99", "100"), (2.0, "2", "2"), (-0.5, "-0.5", "0"), (1e-7, "0.0000001", "0")],
)
def test_floats_stay_exact_unless_truncation_is_asked_for(value, exact, cut):
    for truncates, expected in (False, exact), (True, cut):
        monitor = Monitor(FILES, i_truncate_floats=truncates)
        monitor.register_event("pay", lambda: ["open", value])
        assert monitor.verify("pay")["Modified Event"] == f"open,{expected}"
        assert monitor.step("close", expected)


def test_booleans_are_automatic_and_strict():
    monitor, seen = Monitor(FILES), []
    monitor.register_event("plain", lambda value: seen.append(value))

    @event("typed")
    def typed(value: bool):
        seen.append(value)

    monitor.verify(["plain,TRUE", "plain,false", "plain,1", "typed,Y", "typed,0"])
    monitor.step("typed", True)
    assert list(map(repr, seen)) == ["True", "False", "'1'", "True", "False", "True"]
    with pytest.raises(TypeError, match=r"banana.*`value` of `typed`"):
        monitor.verify("typed,banana")


def test_property_names_are_whole_and_in_order():
    names = ["z_last", "z_first", "m", "b_1", "b_2", "a"]
    monitor = Monitor(" ".join(f"prop {name} : p" for name in names))
    assert verdicts(monitor, "p") == [",".join(f"{name}=true" for name in names)]
    assert monitor.last_eval("z_first") is True


def test_an_unknown_property_is_a_key_error():
    with pytest.raises(KeyError, match="only: opened"):
        Monitor(FILES).last_eval("shut")


@pytest.mark.parametrize(
    ("formula", "narrow", "wide"),
    [
        ("Exists x . p(x) -> q", "(Exists x . p(x)) -> q", "Exists x . (p(x) -> q)"),
        ("(Forall x . ! P p(x) S q)", "(Forall x . ! P p(x)) S q", "Forall x . (! P p(x) S q)"),
        (
            "Forall x . Exists y . (p(x) & r(y)) | q",
            "(Forall x . Exists y . (p(x) & r(y))) | q",
            "Forall x . Exists y . ((p(x) & r(y)) | q)",
        ),
        (
            "@ r where r := Exists x . [p(x), q) & q",
            "(Exists x . [p(x), q)) & q",
            "Exists x . ([p(x), q) & q)",
        ),
    ],
)
def test_a_spec_that_groups_in_two_ways_is_refused(formula, narrow, wide):
    with pytest.raises(SpecError) as raised:
        Monitor(f"prop a : {formula}")
    assert len(raised.value.messages) == 1
    for grouping in narrow, wide:
        assert f"`{grouping}`" in str(raised.value)
        assert Monitor(f"prop a : {grouping}").properties == ["a"]


@pytest.mark.parametrize(
    "formula",
    [
        "Forall x . p(x) -> P r(x)",
        "exists x . p(x) -> q",
        "Forall x . exists y . s(x, y) -> q",
        "Forall x . p(x) -> Exists y . s(x, y) & q",
    ],
)
def test_a_spec_with_one_reading_is_accepted(formula):
    assert Monitor(f"prop a : {formula}").properties == ["a"]


def test_time_advances(write):
    expected = ["prompt=true", "prompt=true", "prompt=false"]
    rows = ["request,a,1", "reply,a,6", "reply,a,6.5"]
    dicts = [{"name": n, "args": [v], "time": t} for n, v, t in (r.split(",") for r in rows)]
    assert verdicts(Monitor(TIMED), *dicts) == expected
    assert verdicts(Monitor(TIMED), *rows) == expected
    trace = write("a.timed.csv", "\n".join(rows))
    for read in Monitor.read_bulk_events_as_dict, Monitor.read_bulk_events_as_string:
        assert verdicts(Monitor(TIMED), *next(read(trace))) == expected
        untimed = Monitor("prop a : Forall r . (reply(r) -> P request(r))")
        assert verdicts(untimed, *next(read(trace))) == ["a=true"] * 3
    with pytest.raises(EventError, match="no time"):
        Monitor(TIMED).verify({"name": "request", "args": ["a"]})


def test_a_late_handler_works():
    monitor = Monitor(FILES)
    assert verdicts(monitor, "close,a") == ["opened=false"]
    monitor.register_event("close", lambda file: None)
    assert verdicts(monitor, "close,a") == [None]


def test_optional_annotations_work():
    monitor, seen = Monitor(FILES), []

    @event("p")
    def p(old: Optional[int], new: float | None):  # noqa: UP045
        seen.append((old, new))

    monitor.verify(["p,7,", {"name": "p", "args": [None, "1.5"]}])
    assert seen == [(7, None), (None, 1.5)]


def test_the_result_file_needs_no_end():
    Monitor(FILES).verify(["close,a", "open,a", "close,b"])
    assert Path("output/resultFile").read_text() == "1\n3\n"


def test_synthesis_writes_a_crate_and_deletes_nothing(write, monkeypatch):
    write("Mine.class", "mine")
    monitor = Monitor()
    assert Path(monitor.synthesize_monitor(FILES), "src/monitor.rs").is_file()
    monkeypatch.setenv("CARGO", "no-such-cargo")
    with pytest.raises(BuildError, match="needs no compiler"):
        monitor.compile_monitor()
    assert Path("Mine.class").read_text() == "mine"


def test_jvm_files_get_advice():
    with pytest.raises(BuildError, match=r"Monitor\(spec\)"):
        Monitor().compile_monitor("output/TraceMonitor.scala")
    with pytest.raises(LinkError, match=r"Monitor\(spec\)"):
        Monitor().linkage_monitor("output/TraceMonitor.jar")


def test_numbers_count_what_reaches_the_spec_and_positions_the_input():
    monitor = Monitor(FILES)
    monitor.register_event("noise", lambda: None)
    monitor.verify(["noise", "open,a", "noise"])
    (violation,) = monitor.step("close", "b").violations
    assert (violation.number, violation.position) == (2, 4)
    assert pickle.loads(pickle.dumps(violation)) == violation
