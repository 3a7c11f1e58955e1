"""Monitors events against QTL specs, with handlers in Python as a first phase."""

from pydejavu._native import VERSION, Run, Verdict, Violation, Violations
from pydejavu.core.monitor import Monitor, event, parser
from pydejavu.errors import (
    BuildError,
    CastError,
    DejaVuError,
    EventError,
    LinkError,
    SpecError,
    TraceError,
)

__version__ = VERSION

__all__ = [
    "BuildError",
    "CastError",
    "DejaVuError",
    "EventError",
    "LinkError",
    "Monitor",
    "Run",
    "SpecError",
    "TraceError",
    "Verdict",
    "Violation",
    "Violations",
    "event",
    "parser",
]
