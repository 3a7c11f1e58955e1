"""The first phases of TP-DejaVu's four examples, as handlers. Each call starts a fresh state."""

from collections.abc import Callable

Event = tuple[object, ...]
Handlers = dict[str, Callable[..., Event | None]]


def example1() -> Handlers:
    def p(x: int) -> Event:
        return "p", x, x > 7

    return {"p": p}


def example2() -> Handlers:
    latest = 0

    def p(x: int) -> Event:
        return "p", x, x < latest

    def q(y: int) -> Event:
        nonlocal latest
        latest = y
        return "q", y

    return {"p": p, "q": q}


def example3() -> Handlers:
    greatest = -1

    def p(x: int) -> Event:
        return "p", x, x > greatest

    def q(y: int) -> Event:
        nonlocal greatest
        greatest = max(greatest, y)
        return "q", y

    return {"p": p, "q": q}


def example4() -> Handlers:
    def p(x: int) -> Event:
        return "p", x, 0 <= x <= 100

    def q(x: int, y: int) -> Event:
        return "q", x, y, abs(y) <= 100

    return {"p": p, "q": q}


EXAMPLES = {phase.__name__: phase for phase in (example1, example2, example3, example4)}
