"""Each method of PyDejaVu 0.2.0 and 1.0.0."""

import logging
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import pytest
from specs import FILES, verdicts

from pydejavu.core.monitor import Monitor, event, parser
from pydejavu.core.verify import Verify
from pydejavu.utils.benchmark_util import gtime
from pydejavu.utils.logger import Logger


def result(original, modified, evaluation):
    return {"Original Event": original, "Modified Event": modified, "Eval result": evaluation}


def test_a_program_for_0_2_0(write):
    logger = Logger("mine")
    monitor = Monitor(FILES, 16, None, False, logger)
    monitor.init_monitor()

    @monitor.verify.shared_var("prefix")
    def prefix():
        return "file"

    @monitor.operational("open")
    def opened(number: int):
        return ["open", f"{monitor.get_shared('prefix')}{number + 1}"]

    (chunk,) = monitor.read_bulk_events(write("a.csv", "open,1\n\nclose,file2\n"))
    assert monitor.verify.process_events(chunk) == [
        result("open,1", "open,file2", "opened=true"),
        result("close,file2", "close,file2", "opened=true"),
    ]
    monitor.init_monitor()
    assert monitor.events == 2
    assert monitor.logger is logger is Monitor(i_logger=logger).logger


def test_a_monitor_without_a_spec():
    monitor = Monitor.get_instance()
    assert monitor is Monitor.get_instance()
    assert monitor.verify is None
    with pytest.raises(RuntimeError, match="no spec"):
        monitor.init_monitor()
    monitor.register_event("shut", lambda: ["close", "a"])
    monitor.synthesize_monitor(FILES)
    monitor.init_monitor()
    assert isinstance(monitor.verify, Verify)
    assert verdicts(monitor, "shut") == ["opened=false"]


def test_every_way_to_register():
    Monitor.add_pending_event_handler(("a", lambda: ["open", "a"]))
    Monitor.add_pending_parser_handler(("b", lambda _: ("open", ["b"], "open,b")))
    monitor = Monitor(FILES)
    event("c")(lambda: ["open", "c"])
    Monitor.event("d")(lambda: ["open", "d"])
    monitor.verify.event("e")(lambda: ["open", "e"])
    Monitor.parser("f")(lambda _: ("open", ["f"], "open,f"))
    monitor.register_parser("g", lambda _: ("open", ["g"], "open,g"))
    Monitor(FILES)
    monitor.event("h")(lambda: ["open", "h"])
    results = monitor.verify([{"name": name} for name in "abcdefgh"])
    assert [r["Modified Event"] for r in results] == [f"open,{name}" for name in "abcdefgh"]
    with pytest.raises(TypeError, match="name of an event"):
        event(lambda: None)


def test_a_parser_selects_the_handler_and_strings_bypass_it():
    monitor = Monitor(FILES)
    parser("raw")(lambda raw: ("shut", [raw["data"]], "as parsed"))
    event("shut")(lambda file: ("close", file))
    assert monitor.verify([{"name": "raw", "data": 7}, "raw,7"]) == [
        result("as parsed", "close,7", "opened=false"),
        result("raw,7", "raw,7", "opened=true"),
    ]
    parser("raw")(lambda raw: "shut")
    with pytest.raises(TypeError, match="name, args, text"):
        monitor.verify({"name": "raw"})


def test_result_dicts():
    monitor = Monitor(FILES)
    event("noise")(lambda: None)
    event("bare")(lambda: ("tick",))
    events = [{"name": "tick"}, {"name": "x", "args": [2.5, True, "True"]}, "noise", "bare,"]
    assert monitor.verify(events) == [
        result("tick,", "tick,", "opened=true"),
        result("x,2.5,true,True", "x,2.5,true,True", "opened=true"),
        result("noise", "skip", None),
        result("bare,", "tick", "opened=true"),
    ]


@pytest.mark.parametrize(
    "bad", [("open,a",), 7, {"args": []}, {"name": "open", "args": "a"}, "", 'open,"a', "a\nb"]
)
def test_malformed_events(bad):
    with pytest.raises(ValueError, match=r"event|args|quote|row"):
        Monitor(FILES).verify(bad)


@pytest.mark.parametrize("output", ["abc", [], [1, 2], 5, [("open", "a")], {"name": "open"}])
def test_malformed_handler_results(output):
    monitor = Monitor(FILES)
    event("p")(lambda: output)
    with pytest.raises(TypeError, match="handler of `p`"):
        monitor.verify.process_event("p")


def test_the_argument_count_is_that_of_parameters_without_defaults():
    monitor = Monitor(FILES)
    event("p")(lambda a, b="b", *rest: ["open", a + b])
    assert monitor.verify("p,a")["Modified Event"] == "open,ab"
    for wrong in "p", "p,a,b":
        with pytest.raises(ValueError, match="expects 1 argument"):
            monitor.verify(wrong)


def test_args_as_a_dict():
    monitor = Monitor(FILES)

    @event("p")
    def p(a: int, b: int):
        return "open", a - b

    assert monitor.verify({"name": "p", "args": {"b": "1", "a": "3"}})["Modified Event"] == "open,2"
    assert verdicts(monitor, {"name": "close", "args": {"f": 2}}) == ["opened=true"]
    event("q")(lambda **named: ["open", *named.values()])
    assert monitor.verify({"name": "q", "args": {"a": 1}})["Modified Event"] == "open,1"
    with pytest.raises(ValueError, match=r"close\(f\)"):
        monitor.verify({"name": "close", "args": {"file": 2}})


@pytest.mark.parametrize(
    ("value", "annotation", "expected"),
    [
        ("007", int, 7),
        (" 1_0", int, 10),
        ("9" * 30, int, int("9" * 30)),
        (2.9, int, 2),
        ("1e3", float, 1000.0),
        (3, float, 3.0),
        (3, str, "3"),
        ("true", str, "true"),
        ("true", Any, "true"),
        (1, bool, True),
        ("No", bool, False),
        ("0.10", Decimal, Decimal("0.10")),
        ("1.5", int | float, 1.5),
        (1.5, int | float, 1.5),
        ("2", Literal[1, 2], 2),
        ((1, 2), list[int], [1, 2]),
    ],
)
def test_casts(value, annotation, expected):
    assert repr(Monitor(FILES).verify.cast_value(value, annotation)) == repr(expected)


@pytest.mark.parametrize("annotation", [int, float, bool, Decimal, int | None, Literal["a"]])
def test_a_failed_cast_is_a_type_error(annotation):
    with pytest.raises(TypeError, match="Failed to cast"):
        Monitor(FILES).verify.cast_value("x", annotation)


def test_annotations_as_text(monkeypatch):
    monitor = Monitor(FILES)

    @event("p")
    def p(a: "int", b: "Later") -> "Unknown":  # noqa: F821
        return "open", a + b

    monkeypatch.setitem(globals(), "Later", int)
    assert monitor.verify("p,1,2")["Modified Event"] == "open,3"


def test_format_args():
    format_args = Monitor(FILES).verify.format_args
    assert format_args([1, True, "a"]) == "1,true,a"
    assert format_args({"a": False, "b": 2.5}) == "a=false,b=2.5"
    assert format_args(7) == "7"


def test_shared_variables_and_last_eval():
    monitor = Monitor(FILES)
    monitor.verify.set_shared("a", 1)
    monitor.set_shared("b", 2)
    assert (monitor.get_shared("a"), monitor.verify.get_shared("b")) == (1, 2)
    assert (monitor.get_shared("c"), monitor.get_shared("c", 3)) == (None, 3)
    assert monitor.last_eval("opened") is False
    event("ask")(lambda: monitor.set_shared("seen", monitor.last_eval("opened")))
    monitor.verify(["open,a", "ask"])
    assert monitor.get_shared("seen") is monitor.get_shared("#last_eval_opened#") is True


def test_control_events(capsys):
    monitor = Monitor(FILES)
    assert verdicts(monitor, "open,a", {"name": "#init#", "args": []})[1] == "opened=false"
    assert monitor.last_eval("opened") is False
    assert verdicts(monitor, "#end#", "#skip#", "close,a") == [
        "#end#=true",
        "#skip#=false",
        "opened=true",
    ]
    assert monitor.events == 2
    assert capsys.readouterr().out.count("0 errors detected!") == 2


def test_statistics_and_summaries(capsys):
    Monitor(FILES).verify("close,a")
    assert capsys.readouterr().out == ""
    monitor = Monitor(FILES, i_statistics=True)
    monitor.verify(["open,a", "close,\x1bb"])
    printed = capsys.readouterr().out
    assert "*** Property opened violated on event number 2:" in printed
    assert '#### close("\\u001bb")' in printed
    for summarise in monitor.stat, monitor.verify.get_stat, monitor.end:
        summarise()
        assert capsys.readouterr().out.startswith("1 errors detected!\n\nEvent counts:\n")
    monitor.verify.end_eval()
    assert capsys.readouterr().out == ""


def test_modes(capsys):
    Monitor(FILES, i_mode="other").verify("open,a")
    assert capsys.readouterr().out == ""
    Monitor(FILES, i_mode="debug").verify("open,a")
    assert "After event 1, open(a):\n    + " in capsys.readouterr().out
    Monitor(FILES, i_mode="profile").verify(["open,a", "#end#"])
    header, relation = Path("dejavu-profile.csv").read_text().splitlines()
    assert (header.split(",")[1], relation.split(",")[1]) == ("rows", "1")


def test_bulk_readers(write):
    trace = write("a.csv", '\ufeffopen,1\r\n\r\nclose,"a,b"\r\n#end#\r\n')
    assert list(Monitor.read_bulk_events_as_dict(trace, chunk_size=2)) == [
        [{"name": "open", "args": ["1"]}, {"name": "close", "args": ["a,b"]}],
        [{"name": "#end#", "args": []}],
    ]
    assert list(Monitor.read_bulk_events_as_string(i_trace_file=trace)) == [
        ["open,1", 'close,"a,b"', "#end#"]
    ]
    with pytest.raises(FileNotFoundError):
        next(Monitor.read_bulk_events("missing.csv"))


def test_bulk_readers_know_their_monitor(write):
    monitor = Monitor("prop a : Forall x . Forall y . (type(x, y) -> P open(x))")
    assert next(monitor.read_bulk_events(write("a.csv", "type;a;\n"))) == [
        {"name": "type", "args": ["a", ""]}
    ]
    chunks = monitor.read_bulk_events_as_string(write("b.csv", 'open,a\nopen,"b\n'))
    assert next(chunks) == ["open,a"]
    with pytest.raises(ValueError, match=r"b\.csv:2: a quote"):
        next(chunks)


def test_the_logger(capsys):
    logger = Monitor(FILES, i_logging_level=logging.WARNING).logger
    for level in "debug", "info", "warning", "error", "critical":
        getattr(logger, level)(f"at {level}")
    (log,) = Path("logs").glob("*.log")
    for text in log.read_text(), capsys.readouterr().err:
        assert [line.split()[-1] for line in text.splitlines()] == ["warning", "error", "critical"]


def test_gtime(capsys):
    assert gtime(max)(1, 2) == 2
    assert "max took" in capsys.readouterr().out
