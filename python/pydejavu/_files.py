"""The files that a monitor keeps in `output/`."""

import contextlib
import itertools
import os
import warnings
import weakref
from collections import Counter
from pathlib import Path

from pydejavu._native import Engine
from pydejavu.core.verify import Verify
from pydejavu.errors import DejaVuError, ResultFileWarning

# Which monitor of this process has locked each result file.
_writers: "weakref.WeakValueDictionary[Path, Verify]" = weakref.WeakValueDictionary()
_moves: Counter[Path] = Counter()
_claims = itertools.count(1)


def claim_result_file(output: Path, monitor: Verify, engine: Engine) -> None:
    """Gives `engine` the result file, cut to the lines that it has counted. If another monitor of
    this process is still open there, that one goes on writing under the name `resultFile.N`."""
    path = output / "resultFile"
    earlier = b""
    release_result_file(monitor)
    if path.is_file():
        with path.open("rb") as file:
            earlier = b"".join(itertools.islice(file, sum(count for _, count in engine.counts)))
        if (writer := _writers.get(path)) is not None:
            _move_aside(path, writer)
    try:
        engine.open_results(path, earlier)
    except DejaVuError as error:
        # The workers of a pool share a directory, and none may spoil the results of another.
        warnings.warn(str(error), ResultFileWarning, stacklevel=2)
        path = output / f"resultFile.process-{os.getpid()}-{next(_claims)}"
        engine.open_results(path, earlier)
        _remove_later_unless_grown(path, monitor)
    _writers[path] = monitor


def _move_aside(path: Path, writer: object) -> None:
    _moves[path] += 1
    _remove_later_unless_grown(path.replace(path.with_suffix(f".{_moves[path]}")), writer)


def _remove_later_unless_grown(path: Path, writer: object) -> None:
    # A monitor that was merely replaced, as when a notebook's cell runs again, leaves no file.
    weakref.finalize(writer, _remove_unless_grown, path, path.stat().st_size).atexit = False


def _remove_unless_grown(path: Path, size: int) -> None:
    with contextlib.suppress(OSError):
        if path.stat().st_size == size:
            path.unlink()


def release_result_file(monitor: Verify) -> None:
    for path, writer in list(_writers.items()):
        if writer is monitor:
            del _writers[path]
            monitor.engine.release_results()
