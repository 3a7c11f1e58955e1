"""The part of a monitor that takes PyDejaVu's dict and string events."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar, overload

from pydejavu import _handlers, _native
from pydejavu.errors import DejaVuError
from pydejavu.utils.logger import Logger

F = TypeVar("F", bound=Callable[..., Any])
Event = dict[str, Any] | str
Result = dict[str, Any]

_VERDICT_KEY = "#last_eval_"


class Verify:
    """What `Monitor.verify` gives: the handlers, the shared variables and the running spec."""

    def __init__(self, i_logger: Logger) -> None:
        self.logger = i_logger
        self.handlers: dict[str, _native.Handler] = {}
        self.parsers: dict[str, Callable[..., Any]] = {}
        self.shared: dict[str, Any] = {}
        self.started: _native.Engine | None = None
        self._has_warned = False

    @property
    def engine(self) -> _native.Engine:
        if self.started is None:
            raise DejaVuError("this monitor has no spec: pass one, or call `linkage_monitor`")
        return self.started

    @overload
    def __call__(self, input_data: Event) -> Result: ...
    @overload
    def __call__(self, input_data: list[Any]) -> list[Result]: ...
    def __call__(self, input_data: Event | list[Any]) -> Result | list[Result]:
        if isinstance(input_data, list):
            return self.process_events(input_data)
        return self.process_event(input_data)

    def process_event(self, event: Event, time: Any = None) -> Result:
        """Returns the keys `Original Event`, `Modified Event` and `Eval result`."""
        return self.engine.process_event(event, time)

    def process_events(self, events: Iterable[Event]) -> list[Result]:
        """An exception has `events_processed` and `partial_results`, for the events before it."""
        return self.engine.process_events(events)

    def event(self, event_name: str) -> Callable[[F], F]:
        """Makes the decorated function the handler of an event."""
        check_event_name(event_name)

        def register(function: F) -> F:
            self.handlers[event_name] = _handlers.handler(event_name, function)
            return function

        return register

    def get_shared(self, key: str, default: Any = None) -> Any:
        if key in self.shared:
            return self.shared[key]
        if self.started is not None and isinstance(key, str) and key.startswith(_VERDICT_KEY):
            name = key.removeprefix(_VERDICT_KEY).removesuffix("#")
            if name in self.started.properties:
                return self.started.last_eval(name)
        return default

    def set_shared(self, key: str, value: Any) -> None:
        self.shared[key] = value

    def shared_var(self, key: str) -> Callable[[F], F]:
        """Shares what the decorated function returns now."""

        def share(function: F) -> F:
            self.set_shared(key, function())
            return function

        return share

    def format_args(self, args: Any) -> str:
        if isinstance(args, dict):
            return ",".join(f"{key}={_native.format_value(value)}" for key, value in args.items())
        return ",".join(map(_native.format_value, args)) if isinstance(args, list) else str(args)

    def cast_value(self, value: Any, target_type: Any) -> Any:
        """Casts as for a handler's parameter with this annotation."""
        return _handlers.cast(value, target_type)

    def end_eval(self) -> None:
        """Completes the monitor's files. More events may follow."""
        self.engine.finish("finished")
        self.warn_if_vacuous()

    def get_stat(self) -> None:
        """Prints the summary."""
        self.engine.print_summary()

    def warn_if_vacuous(self, *, is_allowed: bool = False) -> None:
        self._has_warned |= is_allowed
        if not self._has_warned and self.engine.is_vacuous:
            self._has_warned = True
            self.logger.warning(
                "None of the spec's events has exercised a property, so its verdicts say nothing"
            )


def check_event_name(name: object) -> None:
    if not isinstance(name, str):
        raise TypeError(f'expected the name of an event, as in @event("open"), not {name!r}')
