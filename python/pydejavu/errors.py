"""The exceptions that the package raises."""

from collections.abc import Sequence


class DejaVuError(RuntimeError):
    """The base of all of them."""


class ResultFileWarning(DejaVuError, RuntimeWarning):
    """A monitor cannot have `output/resultFile`, and writes its results under another name."""


class SpecError(DejaVuError):
    """A spec does not compile. The text shows each fault in its source, and `messages` has the
    first line of each."""

    def __init__(self, text: str, messages: Sequence[str] = ()) -> None:
        super().__init__(text)
        self.messages = list(messages)


class TraceError(DejaVuError, ValueError):
    """The input cannot be read. `file` and `line` say where, if it comes from a file."""

    def __init__(self, text: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(text)
        self.file = file
        self.line = line


class EventError(TraceError):
    """One event was rejected. The monitor is as it was before that event."""


class CastError(DejaVuError, TypeError):
    """A value does not suit the annotation of a handler's parameter."""


class BuildError(DejaVuError):
    """A monitor's crate cannot be written or compiled."""


class LinkError(DejaVuError):
    """A file is not a compiled monitor that this release can load."""


def record_progress(error: BaseException, note: str, processed: int, results: object) -> None:
    """Makes any exception say how far a batch or a run got."""
    vars(error).update(events_processed=processed, partial_results=results)
    vars(error).setdefault("__notes__", []).append(note)
