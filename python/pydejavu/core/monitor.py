"""The monitor, and the decorators that attach to the newest one."""

import logging
import os
import weakref
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from pydejavu import _files, _native, _readers
from pydejavu._readers import StrPath
from pydejavu.core.verify import F, Verify, check_event_name
from pydejavu.errors import BuildError, DejaVuError, SpecError
from pydejavu.utils.logger import Logger

T = TypeVar("T")
M = TypeVar("M", bound="Monitor")
Registration = tuple[str, Callable[..., Any]]

_PICKLE_FORMAT = 1


class _Settings(NamedTuple):
    mode: str | None
    statistics: bool
    logging_level: int | str
    truncate_floats: bool
    directory: str | None
    store: str | None
    store_all: bool


class _BulkReader(Generic[T]):
    """A static method that still knows its monitor, whose events show a trace's separator and
    header. On the class, that is the newest monitor."""

    def __init__(self, *, as_text: bool) -> None:
        self._as_text = as_text

    def __get__(self, monitor: "Monitor | None", owner: object) -> Callable[..., Iterator[list[T]]]:
        def read(i_trace_file: StrPath, chunk_size: int = 10000) -> Iterator[list[T]]:
            """Yields the events of a trace in lists of `chunk_size`."""
            guide = monitor or Monitor._newest
            engine = guide._verify.started if guide else None
            chunks = engine.read if engine else _native.Chunks
            yield from chunks(_readers.existing(i_trace_file), chunk_size, self._as_text)

        return read


class _Attaching:
    """`event` and `parser`. On a monitor they attach to it; on the class, to the newest monitor, or
    to the next if there is none yet."""

    def __init__(self, register: Callable[..., None], pending: list[Registration]) -> None:
        self._register, self._pending = register, pending

    def __get__(
        self, monitor: "Monitor | None", owner: object
    ) -> Callable[[str], Callable[[F], F]]:
        def decorator(event_name: str) -> Callable[[F], F]:
            check_event_name(event_name)

            def attach(function: F) -> F:
                if target := monitor or Monitor._newest:
                    self._register(target, event_name, function)
                else:
                    self._pending.append((event_name, function))
                return function

            return attach

        return decorator


class Monitor:
    """Judges events against a spec, after their handlers.

    Args:
        i_spec: The spec's text, or the path of its file.
        i_bits: Has no effect, since the number of values has no limit.
        i_mode: "debug" prints what each event changes; "profile" writes `dejavu-profile.csv`.
        i_statistics: Prints each violation.
        i_logging_level: The level of `logger`, or a `Logger` to use, as `i_logger` is.
        i_truncate_floats: Cuts the floats that handlers return to integers, as PyDejaVu does.
        directory: Where `output/` and `logs/` go. With `None`, they are not written.
        store: A verdict store to add this monitor's violations to.
        store_all: Also stores satisfied verdicts.
    """

    _newest: ClassVar["Monitor | None"] = None
    _pending_handlers: ClassVar[list[Registration]] = []
    _pending_parsers: ClassVar[list[Registration]] = []

    read_bulk_events_as_dict = read_bulk_events = _BulkReader[dict[str, Any]](as_text=False)
    read_bulk_events_as_string = _BulkReader[str](as_text=True)

    def __init__(
        self,
        i_spec: StrPath | None = None,
        i_bits: int = 20,
        i_mode: str | None = None,
        i_statistics: bool = False,
        i_logging_level: int | str | Logger | None = logging.INFO,
        *,
        i_logger: Logger | None = None,
        i_truncate_floats: bool = False,
        directory: StrPath | None = ".",
        store: StrPath | None = None,
        store_all: bool = False,
    ) -> None:
        spec = None if i_spec is None else _compile(i_spec)
        if store_all and store is None:
            raise ValueError("store_all needs a store")
        level = logging.INFO if i_logging_level is None else i_logging_level
        if not isinstance(level, int | str):
            i_logger, level = level, logging.INFO
        folder, database = (None if it is None else os.fspath(it) for it in (directory, store))
        printing, truncating = bool(i_statistics), bool(i_truncate_floats)
        settings = _Settings(i_mode, printing, level, truncating, folder, database, store_all)
        self._set_up(settings, i_logger)
        if spec is not None:
            self._start(spec)

    def _set_up(self, settings: _Settings, logger: Logger | None) -> None:
        self._settings = settings
        self._directory = None if settings.directory is None else Path(settings.directory).resolve()
        self._spec: _native.Spec | None = None
        self._crate: Path | None = None
        level = settings.logging_level
        self._verify = Verify(logger or Logger(i_logging_level=level, directory=self._directory))
        Monitor._newest = self
        while self._pending_handlers:
            self.register_event(*self._pending_handlers.pop(0))
        while self._pending_parsers:
            self.register_parser(*self._pending_parsers.pop(0))

    def _start(self, spec: _native.Spec, saved: tuple[bytes, str] | None = None) -> None:
        settings, verify = self._settings, self._verify
        profile = self._directory and self._directory / "dejavu-profile.csv"
        engine = _native.Engine(spec, verify.handlers, verify.parsers, settings, profile, saved)
        if spec.warnings:
            self.logger.warning("The spec has warnings:\n%s", spec.warnings)
        if settings.store is not None:
            engine.open_store(settings.store, settings.store_all, [])
        if settings.mode == "profile" or settings.store is not None:
            weakref.finalize(self, engine.finish, "stopped")
        if self._directory is not None:
            _files.claim_result_file(self._output(), verify, engine)
            (self._output() / "ast.dot").write_text(spec.dot, encoding="utf-8")
        self._spec, verify.started = spec, engine
        self.logger.debug("Monitoring %s", ", ".join(engine.properties))

    def _output(self) -> Path:
        if self._directory is None:
            raise BuildError("this monitor has no `directory` to write a crate or a library in")
        (self._directory / "output").mkdir(parents=True, exist_ok=True)
        return self._directory / "output"

    # Events

    def step(self, name: str, /, *values: Any, time: Any = None) -> _native.Verdict:
        """Judges one event. `time` is a number, an RFC 3339 string or an aware `datetime`."""
        return self._verify.engine.step(name, values, time)

    def run(
        self,
        trace: StrPath | Sequence[StrPath],
        *,
        on_violation: Callable[[_native.Violation], object] | None = None,
        keep_violations: bool | None = None,
        fail_fast: bool = False,
        allow_vacuous: bool = False,
        store: StrPath | None = None,
        store_all: bool = False,
        **options: Any,
    ) -> _native.Run:
        """Judges the events of a file, or of several in order. Ctrl-C interrupts it.

        Args:
            on_violation: Gets each violation as it is found.
            keep_violations: Whether the result lists them. By default, unless `on_violation` does.
            fail_fast: Stops after the first event that violates a property.
            allow_vacuous: Lets the run pass although it has exercised no property.
            store: A verdict store to add this run to. `store_all` adds satisfied verdicts too.
            options: The reading options of `dejavu check`, such as `timed=True`.
        """
        engine, traces = (
            self._verify.engine,
            [trace] if isinstance(trace, str | os.PathLike) else trace,
        )
        paths = [_readers.existing(path) for path in traces]
        options["allow_vacuous"] = bool(allow_vacuous)
        reading = _native.Reading(_readers.as_arguments(paths, options))
        if store is not None:
            engine.open_store(store, store_all, paths)
        elif store_all:
            raise ValueError("store_all needs a store")
        keeps = on_violation is None if keep_violations is None else keep_violations
        try:
            run = engine.run(reading, fail_fast, keeps, on_violation)
        finally:
            if store is not None:
                engine.close_store()
        self._verify.warn_if_vacuous(is_allowed=allow_vacuous)
        return run

    @property
    def verify(self) -> Verify:
        """Takes dict and string events. It is `None` until the monitor has a spec."""
        return self._verify if self._verify.started else None  # type: ignore[return-value]

    # Handlers and parsers

    def operational(self, event_name: str) -> Callable[[F], F]:
        """Makes the decorated function this monitor's handler of an event."""
        return self._verify.event(event_name)

    on = operational

    def register_event(self, event_name: str, func: Callable[..., Any]) -> None:
        self._verify.event(event_name)(func)

    def register_parser(self, event_name: str, func: Callable[..., Any]) -> None:
        self._verify.parsers[event_name] = func

    event = _Attaching(register_event, _pending_handlers)
    parser = _Attaching(register_parser, _pending_parsers)

    @staticmethod
    def add_pending_event_handler(event_handler: Registration) -> None:
        """Keeps a name and its handler for the next monitor."""
        Monitor._pending_handlers.append(event_handler)

    @staticmethod
    def add_pending_parser_handler(parser_handler: Registration) -> None:
        """Keeps a name and its parser for the next monitor."""
        Monitor._pending_parsers.append(parser_handler)

    @staticmethod
    def get_instance() -> "Monitor":
        """The newest monitor, or else a new one without a spec."""
        return Monitor._newest or Monitor()

    # State

    @property
    def logger(self) -> Logger:
        return self._verify.logger

    @property
    def properties(self) -> list[str]:
        return self._verify.engine.properties

    @property
    def events(self) -> int:
        """How many events have reached the spec."""
        return self._verify.engine.events

    @property
    def counts(self) -> dict[str, int]:
        """How often each property has been violated."""
        return dict(self._verify.engine.counts)

    @property
    def time(self) -> int | float | None:
        """The time of the latest event that had one. In a handler, that is the event at hand."""
        return self._verify.engine.time

    def last_eval(self, spec_name: str) -> bool:
        """Whether a property held at the last event that reached the spec. At first none does."""
        return self._verify.engine.last_eval(spec_name)

    def get_shared(self, key: str, default: Any = None) -> Any:
        return self._verify.get_shared(key, default)

    def set_shared(self, key: str, value: Any) -> None:
        self._verify.shared[key] = value

    # Starting and ending

    def init_monitor(self) -> None:
        """Starts the spec that was synthesized, unless the monitor is running already."""
        if self._verify.started is None:
            if self._crate is None:
                raise SpecError("this monitor has no spec")
            self._start(_native.Spec.load(self._crate / "spec.qtl"))

    def stat(self) -> None:
        """Prints the summary."""
        self._verify.get_stat()

    def end(self) -> None:
        """Like `close`, and prints the summary."""
        self.close()
        self.stat()

    def close(self) -> None:
        """Completes the monitor's files, and marks its run in a store as finished."""
        if self._verify.started:
            self._verify.end_eval()
        _files.release_result_file(self._verify)

    def __enter__(self: M) -> M:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None or not self._verify.started:
            self.close()
        elif isinstance(error, Exception):
            self._verify.engine.finish("error", f"{type(error).__name__}: {error}")
        else:
            self._verify.engine.finish("stopped")
        _files.release_result_file(self._verify)

    # Compiled monitors

    def synthesize_monitor(self, spec: StrPath) -> str:
        """Writes the spec's Rust crate to `output/monitor`, and returns that path."""
        return self._synthesize(_compile(spec))

    def _synthesize(self, spec: _native.Spec) -> str:
        crate = self._output() / "monitor"
        spec.generate(crate)
        (crate.parent / "ast.dot").write_text(spec.dot, encoding="utf-8")
        self._crate = crate
        return str(crate)

    def compile_monitor(self, source: StrPath | None = None, *, debug: bool = False) -> str:
        """Builds a generated crate with cargo, and returns the path of its shared library. By
        default that is the crate of `synthesize_monitor`, or else that of this monitor's spec."""
        from pydejavu import _compiler

        if source is None and self._crate is None and self._spec is not None:
            self._synthesize(self._spec)
        crate = Path(source or self._crate or self._output() / "monitor")
        _compiler.refuse_jvm_file(crate, BuildError)
        destination = crate if self._directory is None else self._output()
        return str(_compiler.build(crate, destination, debug=debug))

    def linkage_monitor(self, compile_jar_monitor: StrPath) -> None:
        """Starts afresh on the monitor in a shared library. Handlers and shared variables stay."""
        from pydejavu import _compiler

        self._start(_compiler.load(Path(compile_jar_monitor)))

    # Pickling

    def __getstate__(self) -> dict[str, Any]:
        verify = self._verify
        return {
            "format": _PICKLE_FORMAT,
            "settings": self._settings._asdict(),
            "spec": self._spec and self._spec.source,
            "saved": verify.started and verify.started.save(),
            "handlers": {name: handler.function for name, handler in verify.handlers.items()},
            "parsers": verify.parsers,
            "shared": verify.shared,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] != _PICKLE_FORMAT:
            raise DejaVuError(f"this pickle has format {state['format']}, of a later release")
        # A store cannot say why verdicts hold without the events before the pickle.
        self._set_up(_Settings(**state["settings"])._replace(store_all=False), None)
        self._verify.parsers.update(state["parsers"])
        self._verify.shared.update(state["shared"])
        for name, function in state["handlers"].items():
            self.register_event(name, function)
        if state["spec"] is not None:
            snapshot = state["saved"][0] if state["saved"] else b""
            self._start(_native.Spec.resumed(state["spec"], snapshot), state["saved"])


def _compile(spec: StrPath) -> _native.Spec:
    if isinstance(spec, str) and not (spec.endswith(".qtl") and os.path.isfile(spec)):
        return _native.Spec(spec)
    return _native.Spec.load(spec)


event = Monitor.event
parser = Monitor.parser


def main() -> None:
    """Runs the `pydejavu` command."""
    from pydejavu import _commands

    raise SystemExit(_commands.main())
