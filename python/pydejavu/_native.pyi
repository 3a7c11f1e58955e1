from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from typing import Any, Final, Literal, final, overload

VERSION: str

def command(arguments: list[str]) -> int: ...
def library_arguments() -> list[str]: ...
def cast(value: Any, target: Callable[[Any], Any] | None) -> Any: ...
def format_value(value: Any) -> str: ...

@final
class Violation:
    """A property that is false after an event."""

    property: Final[str]
    number: Final[int]
    """Counts the events that reached the spec, from 1."""
    position: Final[int]
    """Counts the events of the input, from 1."""
    event: Final[str]
    values: Final[tuple[str, ...]]
    bindings: Final[dict[str, str | None]]
    """The values for which the property fails. `None` is any that the trace has not shown."""
    time: Final[int | float | None]
    file: Final[str | None]
    line: Final[int | None]

@final
class Violations:
    """Violations in order. They become objects only when they are read."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Violation]: ...
    @overload
    def __getitem__(self, index: int, /) -> Violation: ...
    @overload
    def __getitem__(self, index: slice, /) -> list[Violation]: ...

@final
class Verdict:
    """What the spec says about one event of the input. It is true if no property was violated."""

    violations: Final[list[Violation]]
    skipped: Final[bool]
    """Whether nothing reached the spec."""
    def __bool__(self) -> bool: ...
    def __getitem__(self, property: str, /) -> bool: ...

@final
class Run:
    """What one call of `Monitor.run` found. It is true if `passed`."""

    events: Final[int]
    """How many events reached the spec."""
    bad_events: Final[int]
    counts: Final[dict[str, int]]
    """How often each property was violated."""
    violations: Final[Violations]
    passed: Final[bool]
    """Whether the whole trace was judged with no violation, and something was checked."""
    gaps: Final[int]
    """The places at which input may have been lost."""
    unexercised: Final[list[str]]
    """The properties none of whose events the monitor has had."""
    def __bool__(self) -> bool: ...

@final
class Spec:
    source: Final[str]
    warnings: Final[str]
    dot: Final[str]
    def __new__(cls, source: str) -> Spec: ...
    @staticmethod
    def resumed(source: str, snapshot: bytes) -> Spec: ...
    @staticmethod
    def load(path: str | PathLike[str]) -> Spec: ...
    @staticmethod
    def link(path: str | PathLike[str], prefix: str) -> Spec: ...
    def generate(self, directory: str | PathLike[str]) -> None: ...

@final
class Handler:
    function: Final[Callable[..., Any]]
    def __new__(
        cls,
        event: str,
        function: Callable[..., Any],
        parameters: list[tuple[str, Callable[[Any], Any] | None]],
        required: int,
        takes_any_keyword: bool,
    ) -> Handler: ...

@final
class Chunks:
    def __new__(cls, path: str, size: int, as_text: bool) -> Chunks: ...
    def __iter__(self) -> Chunks: ...
    def __next__(self) -> list[Any]: ...

@final
class Reading:
    def __new__(cls, arguments: list[str]) -> Reading: ...

@final
class Engine:
    properties: Final[list[str]]
    time: Final[int | float | None]
    events: Final[int]
    counts: Final[list[tuple[str, int]]]
    is_vacuous: Final[bool]
    def __new__(
        cls,
        spec: Spec,
        handlers: dict[str, Handler],
        parsers: dict[str, Callable[..., Any]],
        settings: object,
        profile_file: PathLike[str] | None,
        saved: tuple[bytes, str] | None,
    ) -> Engine: ...
    def open_results(self, path: PathLike[str], earlier: bytes) -> None: ...
    def release_results(self) -> None: ...
    def open_store(self, path: str | PathLike[str], store_all: bool, traces: list[str]) -> None: ...
    def close_store(self) -> None: ...
    def step(self, name: str, values: tuple[Any, ...], time: Any) -> Verdict: ...
    def process_event(self, event: Any, time: Any) -> dict[str, Any]: ...
    def process_events(self, events: Iterable[Any]) -> list[dict[str, Any]]: ...
    def run(
        self,
        reading: Reading,
        fail_fast: bool,
        keeps_violations: bool,
        on_violation: Callable[[Violation], object] | None,
    ) -> Run: ...
    def read(self, path: str, size: int, as_text: bool) -> Chunks: ...
    def last_eval(self, property: str) -> bool: ...
    def print_summary(self) -> None: ...
    def finish(self, status: Literal["finished", "stopped", "error"], error: str = "") -> None: ...
    def save(self) -> tuple[bytes, str]: ...
