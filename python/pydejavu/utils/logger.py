"""Logs to standard error, and to a file under `logs/`."""

import logging
import os
import sys
import time
import weakref
from pathlib import Path
from typing import Any

_FORMAT = logging.Formatter("%(asctime)s - %(name)s - %(levelname)s - %(message)s")
_FILE_NAME = time.strftime("%Y-%m-%d_%H-%M-%S.log")


class _StandardError(logging.Handler):
    """Follows `sys.stderr` when it is replaced, which a `StreamHandler` does not."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)


class Logger:
    """Has a level of its own. `logs/` is made in `directory`, unless that is `None`."""

    def __init__(
        self,
        i_name: str = "PyDejaVu",
        i_logging_level: int | str = logging.INFO,
        *,
        directory: str | os.PathLike[str] | None = ".",
    ) -> None:
        self._logger = logging.Logger(i_name, i_logging_level)
        self._add(_StandardError())
        if directory is not None:
            logs = Path(directory, "logs")
            logs.mkdir(parents=True, exist_ok=True)
            file = logging.FileHandler(logs / _FILE_NAME, encoding="utf-8")
            weakref.finalize(self, file.close)
            self._add(file)

    def _add(self, handler: logging.Handler) -> None:
        handler.setFormatter(_FORMAT)
        self._logger.addHandler(handler)

    def debug(self, message: object, *arguments: Any) -> None:
        self._logger.debug(message, *arguments)

    def info(self, message: object, *arguments: Any) -> None:
        self._logger.info(message, *arguments)

    def warning(self, message: object, *arguments: Any) -> None:
        self._logger.warning(message, *arguments)

    def error(self, message: object, *arguments: Any) -> None:
        self._logger.error(message, *arguments)

    def critical(self, message: object, *arguments: Any) -> None:
        self._logger.critical(message, *arguments)
