"""The files that a monitor keeps in `output/`."""

import itertools
import weakref
from pathlib import Path

# Which monitor writes each result file.
_writers: "weakref.WeakValueDictionary[Path, object]" = weakref.WeakValueDictionary()


def claim_result_file(output: Path, monitor: object, *, keep: int) -> Path:
    """Returns the result file, cut to its first `keep` lines. If another monitor is still open
    there, it goes on writing under the name `resultFile.N`."""
    path = output / "resultFile"
    earlier = b""
    if path.is_file():
        with path.open("rb") as file:
            earlier = b"".join(itertools.islice(file, keep))
        if _writers.get(path, monitor) is not monitor:
            names = (output / f"resultFile.{number}" for number in itertools.count(1))
            path.rename(next(name for name in names if not name.exists()))
    path.write_bytes(earlier)
    _writers[path] = monitor
    return path


def release_result_file(monitor: object) -> None:
    for path, writer in list(_writers.items()):
        if writer is monitor:
            del _writers[path]
