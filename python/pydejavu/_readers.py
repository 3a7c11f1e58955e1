"""What the readers need in Python."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

StrPath = str | os.PathLike[str]


class TimedRow(str):
    """A row of a timed trace, which a monitor can tell from one whose last field is a value."""

    __slots__ = ()
    ends_with_time = True


def existing(path: StrPath) -> str:
    """Raises the `OSError` that `open` would."""
    if path != "-":
        os.stat(path)
    return os.fspath(path)


def as_arguments(paths: Iterable[str], options: Mapping[str, Any]) -> list[str]:
    """Spells keyword arguments as the options of `dejavu check`."""
    arguments = []
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        if name == "fields":
            arguments += [f"--field={parameter}={field}" for parameter, field in value.items()]
        elif value is True:
            arguments.append(option)
        elif value is not None and value is not False:
            arguments.append(f"{option}={value}")
    return [*arguments, "--", *paths]
