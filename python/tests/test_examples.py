"""The examples, the code in the manual, and TP-DejaVu's published results."""

import csv
import re
import runpy

import pytest
from specs import ROOT

from pydejavu import Monitor

CORPUS = ROOT.parent / "shared/corpus"
OUTPUTS = {
    "lockout": ["line 7: bob logged in at 60, while locked out"],
    "quota": [
        "write,notes.txt,1 -> whileOpen=true,withinQuota=false",
        "write,log.txt,50 -> whileOpen=false,withinQuota=true",
    ],
    "low_activity": [
        "low activity: tea had 60 purchases",
        "low activity: cocoa had 0 purchases",
        "low activity: coffee had 99 purchases",
    ],
}


@pytest.mark.parametrize("name", OUTPUTS)
def test_example(name, capsys):
    runpy.run_path(ROOT / f"examples/python/{name}.py", run_name="__main__")
    printed, errors = capsys.readouterr()
    assert (printed.splitlines(), errors) == (OUTPUTS[name], "")


def test_the_manuals_first_program(capsys):
    manual = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    program, output = re.findall(r"```\w*\n(.*?)```", manual, re.DOTALL)[:2]
    exec(program, {})
    assert capsys.readouterr().out == output


def two_phase_cases():
    table = CORPUS / "two-phase.tsv"
    lines = table.read_text().splitlines() if table.exists() else []
    return [pytest.param(row, id=row["trace"]) for row in csv.DictReader(lines, delimiter="\t")]


@pytest.mark.parametrize("case", two_phase_cases())
def test_published_violation_counts(case):
    spec, trace = CORPUS / case["spec"], CORPUS / case["trace"]
    phases = runpy.run_path(ROOT / "benchmarks/python/first_phases.py")["EXAMPLES"]
    by_file, by_batch = Monitor(spec), Monitor(spec)
    for monitor in by_file, by_batch:
        for name, handler in phases[spec.parent.name]().items():
            monitor.register_event(name, handler)
    assert len(by_file.run(trace).violations) == int(case["violation_count"])
    for chunk in by_batch.read_bulk_events_as_dict(trace):
        by_batch.verify.process_events(chunk)
    assert by_batch.counts == by_file.counts
