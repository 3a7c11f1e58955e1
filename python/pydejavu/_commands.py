"""The `dejavu` and `pydejavu` commands."""

import logging
import runpy
import signal
import sys
import traceback
import warnings
from collections.abc import Sequence
from pathlib import Path

from pydejavu import _native
from pydejavu.core.monitor import Monitor, event, parser
from pydejavu.errors import DejaVuError, ResultFileWarning

PASSED, VIOLATED, FAILED, INTERRUPTED = 0, 1, 2, 130


def dejavu() -> int:
    # The command handles Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(sys.argv)


def main(arguments: Sequence[str] | None = None) -> int:
    import argparse

    def boolean(text: str) -> bool:
        return bool(text and _native.cast(text, bool))

    options = argparse.ArgumentParser(
        prog="pydejavu", description="Checks a trace against a QTL spec, with Python handlers."
    )
    options.add_argument("--qtl", type=Path, required=True, help="the spec")
    options.add_argument("--trace", required=True, help="the trace, or - for standard input")
    options.add_argument("--operational", help="a Python file of handlers")
    options.add_argument("--bits", type=int, default=20, help="has no effect")
    options.add_argument(
        "--stats", type=boolean, nargs="?", const=True, default=False, help="print each violation"
    )
    options.add_argument(
        "--allow-vacuous", action="store_true", help="pass a trace that exercises no property"
    )
    given = options.parse_args(arguments)
    # Whoever started this run will read `output/resultFile`, so no other name will do.
    warnings.simplefilter("error", ResultFileWarning)
    try:
        return _check(given.qtl, given.trace, given.operational, given.stats, given.allow_vacuous)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (DejaVuError, OSError) as error:
        lines = [str(error).removeprefix("error: "), *getattr(error, "__notes__", [])]
        print("error:", "\n".join(lines), file=sys.stderr)
    except Exception:
        traceback.print_exc()
    return FAILED


def _check(
    spec: Path, trace: str, operational: str | None, statistics: bool, allow_vacuous: bool
) -> int:
    with Monitor(spec, i_statistics=statistics) as monitor:
        if operational is not None:
            _load_handlers(operational, monitor)
        # The violations are printed and written as they come, so none needs keeping.
        run = monitor.run(trace, keep_violations=False, allow_vacuous=allow_vacuous)
        if not monitor.properties:
            raise DejaVuError("the spec has no property, so there is nothing to check")
        if not run and not any(run.counts.values()):
            raise DejaVuError(
                "none of the spec's events occurs in the trace, or none that a property mentions\n"
                "  hint: if such a trace is expected, pass --allow-vacuous"
            )
        monitor.end()
    return PASSED if run else VIOLATED


def _load_handlers(path: str, monitor: Monitor) -> None:
    scope = {"monitor": monitor, "Monitor": Monitor, "event": event, "parser": parser}
    try:
        runpy.run_path(path, {**scope, "logging": logging})
    except SyntaxError as error:
        raise DejaVuError(
            f"{error.filename}:{error.lineno}: {error.msg}\n  hint: this file must be Python; "
            "for the operational language, use `dejavu check --operational`"
        ) from error
