from pathlib import Path

ROOT = Path(__file__).parents[2]
FILES = "prop opened : Forall f . (close(f) -> P open(f))"
TIMED = "prop prompt : Forall r . (reply(r) -> P[<=5] request(r))"


def verdicts(monitor, *events):
    return [result["Eval result"] for result in monitor.verify(list(events))]
