"""Reads a handler's signature, once, into the casts that Rust applies to each event."""

import functools
import inspect
import types
import typing
from collections.abc import Callable
from typing import Any

from pydejavu import _native

Function = Callable[..., Any]
Cast = Callable[[Any], Any]


def handler(event: str, function: Function) -> _native.Handler:
    declared = inspect.signature(function).parameters.values()
    takes_any_keyword = any(each.kind == each.VAR_KEYWORD for each in declared)
    parameters = [p for p in declared if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    required = [parameter for parameter in parameters if parameter.default is parameter.empty]
    optional = [parameter for parameter in parameters if parameter.default is not parameter.empty]
    casts = [(each.name, _parameter_cast(function, each)) for each in required + optional]
    return _native.Handler(event, function, casts, len(required), takes_any_keyword)


def cast(value: Any, annotation: Any) -> Any:
    return _native.cast(value, _cast_for(annotation))


def _parameter_cast(function: Function, parameter: inspect.Parameter) -> Cast | None:
    if parameter.annotation is parameter.empty:
        return None

    @functools.cache
    def resolve() -> Cast:
        holder = types.SimpleNamespace(__annotations__={"value": parameter.annotation})
        return _cast_for(typing.get_type_hints(holder, _globals_of(function))["value"])

    try:
        return resolve()
    except NameError:
        # The annotation may name a class that is defined before the first event.
        return lambda value: _native.cast(value, resolve())


def _globals_of(function: Any) -> dict[str, Any]:
    function = inspect.unwrap(function)
    if isinstance(function, functools.partial):
        return _globals_of(function.func)
    return getattr(function, "__globals__", None) or vars(inspect.getmodule(function) or types)


def _cast_for(annotation: Any) -> Cast:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation in (Any, object) or isinstance(annotation, typing.TypeVar):
        return lambda value: value
    if origin in (typing.Union, types.UnionType):
        return _union(annotation, arguments)
    if origin is typing.Literal:
        return _literal(annotation, arguments)
    if hasattr(annotation, "__supertype__"):
        return _cast_for(annotation.__supertype__)
    if inspect.isabstract(origin or annotation):
        return lambda value: value
    return typing.cast(Cast, origin or annotation)


def _union(annotation: Any, members: tuple[Any, ...]) -> Cast:
    """Takes the first member that fits. With `None` among them, an empty value is `None`."""
    is_optional = types.NoneType in members
    casts = [_cast_for(member) for member in members if member is not types.NoneType]

    def convert(value: Any) -> Any:
        if is_optional and (value is None or (isinstance(value, str) and not value)):
            return None
        if not isinstance(value, str) and type(value) in members:
            return value
        for each in casts:
            try:
                return _native.cast(value, each)
            except TypeError:
                continue
        raise ValueError("no member of the union fits")

    convert.__name__ = str(annotation)
    return convert


def _literal(annotation: Any, choices: tuple[Any, ...]) -> Cast:
    by_text = {_native.format_value(choice): choice for choice in choices}

    def convert(value: Any) -> Any:
        text = _native.format_value(_native.cast(value, None))
        if text not in by_text:
            raise ValueError("it is none of the choices")
        return by_text[text]

    convert.__name__ = str(annotation)
    return convert
