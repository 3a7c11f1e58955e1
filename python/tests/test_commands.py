"""The `pydejavu` and `dejavu` commands."""

import subprocess
import sys
from pathlib import Path

import pytest
from specs import FILES

from pydejavu.core.monitor import main

SCRIPTS = Path(sys.executable).parent
HANDLERS = """
@event("shut")
def shut(number: int):
    logging.getLogger(type(monitor).__name__)
    return ["close", 1 // number]
"""


@pytest.fixture
def pydejavu(write, monkeypatch, capsys):
    def run(spec, trace, *options):
        files = ["--qtl", write("a.qtl", spec), "--trace", write("a.csv", trace)]
        monkeypatch.setattr(sys, "argv", ["pydejavu", *files, *options])
        with pytest.raises(SystemExit) as raised:
            main()
        return raised.value.code, *capsys.readouterr()

    return run


def test_the_exit_status_tells_the_outcome(pydejavu):
    assert pydejavu(FILES, "open,a\n", "--bits", "8")[0] == 0
    status, printed, _ = pydejavu(FILES, "close,a\n")
    assert (status, printed.splitlines()[0]) == (1, "1 errors detected!")
    status, _, errors = pydejavu("prop a : p(x)", "")
    assert (status, errors.splitlines()[0]) == (2, "error: the variable `x` is free")
    assert pydejavu(FILES, "close,a,b\n")[0] == 2


def test_a_run_that_checked_nothing_is_an_error(pydejavu):
    status, printed, errors = pydejavu(FILES, "tick\n")
    assert (status, "errors detected" in printed, "--allow-vacuous" in errors) == (2, False, True)
    assert pydejavu(FILES, "tick\n", "--allow-vacuous")[0] == 0
    assert pydejavu("event tick", "tick\n", "--allow-vacuous")[0] == 2


@pytest.mark.parametrize(("word", "prints"), [("False", False), ("true", True), ("0", False)])
def test_stats_means_what_it_says(pydejavu, word, prints):
    assert ("*** Property" in pydejavu(FILES, "close,a\n", "--stats", word)[1]) is prints


def test_the_operational_file_is_python(pydejavu, write):
    option = "--operational", write("a.pqtl", HANDLERS)
    assert pydejavu(FILES, "open,1\nshut,1\n", *option)[0] == 0
    status, _, errors = pydejavu(FILES, "shut,0\n", *option)
    assert (status, "ZeroDivisionError" in errors) == (2, True)
    write("a.pqtl", "on p(x: int)\n  output q(x)\n")
    assert "dejavu check --operational" in pydejavu(FILES, "", *option)[2]


@pytest.mark.parametrize(
    "command",
    [
        [sys.executable, "-m", "pydejavu", "--stats", "--qtl", "a.qtl", "--trace"],
        [SCRIPTS / "pydejavu", "--stats", "--qtl", "a.qtl", "--trace"],
        [SCRIPTS / "dejavu", "check", "a.qtl"],
    ],
)
def test_the_installed_commands(command, write):
    write("a.qtl", FILES)
    done = subprocess.run([*command, "-"], input="close,a\n", capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert "*** Property opened violated on event number 1:" in done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs GNU time")
def test_the_installed_dejavu_stays_near_its_memory_limit(write):
    body = "ask(x, y, z) -> P (go(z) & P a(x) & P b(y))"
    write("a.qtl", f"prop paired : Forall x . Forall y . Forall z . {body}")
    write("a.csv", "".join(f"a,{n}\nb,{n}\n" for n in range(5000)) + "go,now\n")
    timed = ["time", "--quiet", "--format=%M", "--output=peak", SCRIPTS / "dejavu"]
    done = subprocess.run(
        [*timed, "check", "a.qtl", "a.csv", "--max-memory=80M"], capture_output=True, text=True
    )
    assert (done.returncode, "more than --max-memory" in done.stderr) == (2, True)
    assert int(Path("peak").read_text()) <= 100 * 1024
