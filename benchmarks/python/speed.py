"""Times the Python package, and prints Markdown tables.

Run it where a release build of the package is installed. Times are CPU time.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from first_phases import EXAMPLES, Event, Handlers

from pydejavu import Monitor, _native

START = """
import sys, time
start = time.process_time()
from pydejavu import Monitor
Monitor(sys.argv[1])
print(time.process_time() - start)
"""


class Workload(NamedTuple):
    name: str
    spec: Path
    trace: Path
    handlers: Callable[[], Handlers]

    def monitor(self) -> Monitor:
        monitor = Monitor(self.spec)
        for name, handler in self.handlers().items():
            monitor.register_event(name, handler)
        return monitor


def readings() -> Workload:
    """A workload that needs no corpus: a valve may open only after a high reading."""

    def reading(sensor: int, level: int) -> Event:
        return "reading", sensor, level > 900

    spec, trace, draw = Path("readings.qtl"), Path("readings.csv"), random.Random(1).randrange
    spec.write_text('prop valves : Forall s . (open(s) -> P reading(s, "true"))')
    rows = (
        f"reading,{draw(5000)},{draw(1000)}\n" if draw(10) else f"open,{draw(5000)}\n"
        for _ in range(100_000)
    )
    trace.write_text("".join(rows))
    return Workload("readings", spec, trace, lambda: {"reading": reading})


def workloads(corpus: Path | None) -> Iterator[Workload]:
    yield readings()
    for name, handlers in EXAMPLES.items() if corpus else ():
        folder = corpus / name
        yield Workload(name, folder / "spec_modified.qtl", folder / "log_100K.csv", handlers)


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def start_seconds(spec: Path) -> float:
    command = [sys.executable, "-c", START, spec.read_text()]
    with tempfile.TemporaryDirectory() as directory:
        return float(subprocess.check_output(command, cwd=directory))


def bare_loop(handlers: Handlers, events: list[dict]) -> None:
    for event in events:
        if handler := handlers.get(event["name"]):
            handler(*map(int, event["args"]))


def check(spec: Path, trace: Path) -> None:
    """`dejavu check` in this process, so that neither side pays for a start."""
    terminal = os.dup(1)
    with open("check.txt", "wb") as output:
        os.dup2(output.fileno(), 1)
        _native.command(["dejavu", "check", str(spec), str(trace)])
    os.dup2(terminal, 1)
    os.close(terminal)


def measure(workload: Workload, runs: int) -> list[str]:
    events = [e for chunk in workload.monitor().read_bulk_events(workload.trace) for e in chunk]
    results = workload.monitor().verify.process_events(events)
    judged = Path("judged.csv")
    judged.write_text("".join(result["Modified Event"] + "\n" for result in results))
    violations = sum(result["Eval result"].count("=false") for result in results)
    for run in workload.monitor().run(workload.trace), Monitor(workload.spec).run(judged):
        if len(run.violations) != violations:
            sys.exit(f"{workload.name}: the ways of running it disagree")
    rounds = [
        (
            start_seconds(workload.spec),
            seconds(bare_loop, workload.handlers(), events),
            seconds(workload.monitor().verify.process_events, events),
            seconds(workload.monitor().run, workload.trace),
            seconds(lambda: Monitor(workload.spec).run(judged)),
            seconds(check, workload.spec, judged),
        )
        for _ in range(runs)
    ]
    start, bare, batch, run, plain, command = map(min, zip(*rounds, strict=True))
    millions = len(events) / 1e6
    return [
        f"{start * 1000:.0f}",
        f"{millions / bare:.2f}",
        f"{millions / batch:.2f}",
        f"{millions / run:.2f}",
        f"{run / bare:.2f}x",
        f"{plain / command:.2f}x",
    ]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--corpus", type=Path, help="the folder of TP-DejaVu's example1 to 4")
    options.add_argument("--runs", type=int, default=7, help="the fastest counts")
    given = options.parse_args()
    corpus = given.corpus and given.corpus.resolve()
    print(f"### Python {sys.version.split()[0]}, in millions of events a second\n")
    rates = "Bare handlers", "`process_events`", "`run`"
    row("Workload", "Start, ms", *rates, "`run` / bare, time", "No handlers / `check`, time")
    row("---", *["--:"] * 6)
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        for workload in workloads(corpus):
            row(workload.name, *measure(workload, given.runs))


if __name__ == "__main__":
    main()
