"""The files that a monitor keeps in `output/`."""

import contextlib
import itertools
import weakref
from collections import Counter
from pathlib import Path

# Which monitor writes each result file.
_writers: "weakref.WeakValueDictionary[Path, object]" = weakref.WeakValueDictionary()
_moves: Counter[Path] = Counter()


def claim_result_file(output: Path, monitor: object, *, keep: int) -> Path:
    """Returns the result file, cut to its first `keep` lines. If another monitor is still open
    there, it goes on writing under the name `resultFile.N`."""
    path = output / "resultFile"
    earlier = b""
    if path.is_file():
        with path.open("rb") as file:
            earlier = b"".join(itertools.islice(file, keep))
        if (writer := _writers.get(path, monitor)) is not monitor:
            _move_aside(path, writer)
    path.write_bytes(earlier)
    _writers[path] = monitor
    return path


def _move_aside(path: Path, writer: object) -> None:
    _moves[path] += 1
    aside = path.replace(path.with_suffix(f".{_moves[path]}"))
    # A monitor that was merely replaced, as when a notebook's cell runs again, leaves no file.
    weakref.finalize(writer, _remove_unless_grown, aside, aside.stat().st_size).atexit = False


def _remove_unless_grown(path: Path, size: int) -> None:
    with contextlib.suppress(OSError):
        if path.stat().st_size == size:
            path.unlink()


def release_result_file(monitor: object) -> None:
    for path, writer in list(_writers.items()):
        if writer is monitor:
            del _writers[path]
