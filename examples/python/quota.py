"""A file takes at most 1,000 bytes between being opened and being closed.

This is written as a PyDejaVu program is, with dict events and module-level handlers.
"""

from pathlib import Path

from pydejavu.core.monitor import Monitor, event

SPEC = """
prop whileOpen : Forall f . (Exists ok . write(f, ok)) -> [open(f), close(f))
prop withinQuota : Forall f . ! write(f, "false")
"""
QUOTA = 1000

monitor = Monitor(i_spec=SPEC, directory=None)


@event("open")
def opened(file: str) -> list[object]:
    monitor.set_shared(file, 0)
    return ["open", file]


@event("write")
def written(file: str, size: int) -> list[object]:
    total = monitor.get_shared(file, 0) + size
    monitor.set_shared(file, total)
    return ["write", file, total <= QUOTA]


for chunk in monitor.read_bulk_events_as_dict(Path(__file__).with_name("writes.csv")):
    for result in monitor.verify.process_events(chunk):
        if "=false" in result["Eval result"]:
            print(result["Original Event"], "->", result["Eval result"])
