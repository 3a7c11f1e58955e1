"""Reads a verdict store as objects: properties, their runs, verdicts and observations.

    store = Store("runs.db")
    violations = store.property("opened").violations
    violations.count_by("f")
    pandas.DataFrame(violations.where(since=100).rows())

Nothing here writes to the store or keeps it open, so a run can go on meanwhile.
"""

from __future__ import annotations

import builtins
import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

__all__ = [
    "Claim",
    "Observation",
    "Property",
    "Run",
    "Store",
    "StoreError",
    "Verdict",
    "Verdicts",
]

SCHEMA_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"DjVu", "big")
_PAGE = 10_000


class StoreError(Exception):
    """The file is not a verdict store that this release can read."""


class Store:
    """A database that `dejavu check --store` or a `Monitor` wrote."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).resolve(strict=True)
        query = "SELECT * FROM pragma_application_id, pragma_user_version"
        application, version = self.query(query)[0]
        if application != _APPLICATION_ID:
            raise StoreError(f"{self.path}: this file is not a verdict store")
        if version > SCHEMA_VERSION:
            raise StoreError(
                f"{self.path}: this verdict store has version {version}, and this "
                f"release knows version {SCHEMA_VERSION}; use a newer release"
            )

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[sqlite3.Row]:
        """Runs SQL that only reads."""
        try:
            uri = f"{self.path.as_uri()}?mode=ro"
            with closing(sqlite3.connect(uri, uri=True, timeout=60)) as connection:
                connection.row_factory = sqlite3.Row
                return connection.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise StoreError(f"{self.path}: {error}") from error

    @builtins.property
    def properties(self) -> list[Property]:
        """A property whose formula was changed appears once for each version."""
        return self._properties("ORDER BY properties.id")

    def property(self, name: str) -> Property:
        """The version of this property that was checked last."""
        found = self._properties(
            "JOIN checks ON properties.id = property_id "
            "WHERE name = ? ORDER BY run_id DESC LIMIT 1",
            name,
        )
        if not found:
            raise KeyError(f"the store has no property {name!r}")
        return found[0]

    @builtins.property
    def runs(self) -> list[Run]:
        """The oldest comes first."""
        return [Run._read(self, row) for row in self.query("SELECT * FROM runs ORDER BY id")]

    @builtins.property
    def verdicts(self) -> Verdicts:
        return Verdicts(self)

    @builtins.property
    def violations(self) -> Verdicts:
        return self.verdicts.where(holds=False)

    def _properties(self, clauses: str, *parameters: object) -> list[Property]:
        query = f"SELECT properties.id, name, definition FROM properties {clauses}"
        return [Property(self, *row) for row in self.query(query, parameters)]


@dataclass(frozen=True)
class Property:
    store: Store = field(repr=False)
    id: int
    name: str
    #: The property and its macros, without comments or layout.
    definition: str

    @property
    def runs(self) -> list[Run]:
        """The runs that checked this property, each narrowed to its verdicts."""
        query = (
            "SELECT runs.* FROM runs JOIN checks ON runs.id = run_id "
            "WHERE property_id = ? ORDER BY runs.id"
        )
        return [Run._read(self.store, row, self) for row in self.store.query(query, [self.id])]

    @property
    def verdicts(self) -> Verdicts:
        return self.store.verdicts.where(property=self)

    @property
    def violations(self) -> Verdicts:
        return self.verdicts.where(holds=False)


@dataclass(frozen=True)
class Run:
    """A run as it was when it was read. Its verdicts are always the current ones."""

    store: Store = field(repr=False)
    id: int
    spec_file: str | None
    spec: str = field(repr=False)
    traces: tuple[str, ...]
    stores_all: bool
    started_at: datetime
    ended_at: datetime | None
    #: `finished`, `stopped`, `error`, or `unfinished` if it is going on or was killed.
    status: str
    error: str | None
    first_event: int | None
    last_event: int | None
    bad_events: int
    #: The property to which `verdicts` is narrowed, if the run was reached through one.
    only: Property | None = field(default=None, repr=False)
    #: The places at which input may have been lost.
    gaps: int = 0
    #: Whether `error` is that the trace exercised no property.
    vacuous: bool = False

    @classmethod
    def _read(cls, store: Store, row: sqlite3.Row, only: Property | None = None) -> Run:
        same = ["id", "spec_file", "spec", "status", "error"]
        same += ["first_event", "last_event", "bad_events"]
        columns = dict(row)  # Version 1 of the store lacks some.
        return cls(
            store=store,
            gaps=columns.get("gaps", 0),
            vacuous=bool(columns.get("vacuous")),
            traces=tuple(json.loads(row["traces"])),
            stores_all=bool(row["stores_all"]),
            started_at=_moment(row["started_at"]),
            ended_at=row["ended_at"] and _moment(row["ended_at"]),
            only=only,
            **{column: row[column] for column in same},
        )

    @property
    def properties(self) -> list[Property]:
        """In the order of the spec."""
        clauses = "JOIN checks ON properties.id = property_id WHERE run_id = ? ORDER BY checks.id"
        return self.store._properties(clauses, self.id)

    @property
    def event_counts(self) -> dict[str | None, int]:
        """Empty until the run ends. `None` stands for names beyond those that it lists."""
        query = "SELECT name, count FROM event_counts WHERE run_id = ?"
        return {row["name"]: row["count"] for row in self.store.query(query, [self.id])}

    @property
    def verdicts(self) -> Verdicts:
        return self.store.verdicts.where(run=self, property=self.only)

    @property
    def violations(self) -> Verdicts:
        return self.verdicts.where(holds=False)


@dataclass(frozen=True)
class Observation:
    """A value that a verdict binds, and when."""

    variable: str
    #: `None` stands for any value that the trace had not shown.
    value: str | None
    event: str
    event_number: int
    time: float | None


@dataclass(frozen=True)
class Claim:
    """A line of an explanation. It follows from the next ones that are deeper by one."""

    depth: int
    text: str
    holds: bool
    spec_line: int
    events: list[dict[str, Any]]


@dataclass(frozen=True)
class Verdict:
    """What a monitor said of one property after one event."""

    store: Store = field(repr=False)
    id: int
    run: int
    property: str
    holds: bool
    event_number: int
    event: str
    args: tuple[str, ...]
    time: float | None
    written_time: str | None
    file: str | None
    line: int | None
    bindings: dict[str, str | None] = field(hash=False)
    #: What decided, in a run that stores all verdicts.
    atom: str | None
    atom_holds: bool | None

    @builtins.property
    def observations(self) -> list[Observation]:
        when = self.event, self.event_number, self.time
        return [Observation(name, value, *when) for name, value in self.bindings.items()]

    @builtins.property
    def explanation(self) -> list[Claim]:
        """Empty but for the first violations of each property in a run."""
        rows = self.store.query("SELECT claims FROM explanations WHERE verdict_id = ?", [self.id])
        return [Claim(**claim) for (claims,) in rows for claim in json.loads(claims)]


@dataclass(frozen=True)
class Verdicts:
    """A selection of verdicts, in the order in which they were stored. It is read on demand."""

    store: Store
    _conditions: str = field(default="true", repr=False)
    _parameters: tuple[object, ...] = field(default=(), repr=False)

    def where(
        self,
        *,
        property: Property | str | None = None,
        run: Run | int | None = None,
        holds: bool | None = None,
        event: str | None = None,
        value: str | int | None = None,
        bindings: Mapping[str, str | int | None] | None = None,
        since: float | datetime | None = None,
        until: float | datetime | None = None,
    ) -> Verdicts:
        """Narrows the selection.

        `value` may be bound to any variable. Values are text, so `5` is not `"5.0"`.
        `since` and `until` both count, and leave out events that have no time.
        """
        if isinstance(property, str):
            self.store.property(property)  # A misspelt name must not look like a clean record.
        checks = "check_id IN (SELECT id FROM checks WHERE {})"
        by_name = "property_id IN (SELECT id FROM properties WHERE name = ?)"
        bound = "EXISTS (SELECT * FROM json_each(bindings) WHERE {})"
        filters = {
            checks.format(by_name if isinstance(property, str) else "property_id = ?"): (
                property.id if isinstance(property, Property) else property
            ),
            checks.format("run_id = ?"): run.id if isinstance(run, Run) else run,
            "holds = ?": holds,
            "event = ?": event,
            bound.format("value = ?"): _text(value),
            "time >= ?": _time(since),
            "time <= ?": _time(until),
        }
        selection = self
        for condition, parameter in filters.items():
            if parameter is not None:
                selection = selection._and(condition, parameter)
        for name, wanted in (bindings or {}).items():
            selection = selection._and(bound.format("key = ? AND value IS ?"), name, _text(wanted))
        return selection

    def count_by(self, variable: str) -> Counter[str | None]:
        """How many verdicts bind each value to `variable`, the most frequent first."""
        query = (
            "SELECT binding.value, count(*) FROM verdicts, json_each(bindings) AS binding "
            f"WHERE {self._conditions} AND binding.key = ? GROUP BY 1 ORDER BY 2 DESC, 1"
        )
        rows = self.store.query(query, (*self._parameters, variable))
        return Counter({row[0]: row[1] for row in rows})

    def rows(self) -> list[dict[str, Any]]:
        """For `pandas.DataFrame`. A variable `x` has the column `x`, or `$x` if that is taken."""
        return [_row(verdict) for verdict in self]

    def __len__(self) -> int:
        return int(self._select("count(*)")[0])

    def __iter__(self) -> Iterator[Verdict]:
        first, last = self._select("coalesce(min(id), 1), coalesce(max(id), 0)")
        query = (
            "SELECT verdict.id, run_id, name, holds, event_number, event, args, time, "
            "written_time, path, line, bindings, atom, atom_holds FROM ("
            f"  SELECT * FROM verdicts NOT INDEXED WHERE {self._conditions} "
            f"  AND id BETWEEN ? AND ? ORDER BY id LIMIT {_PAGE}"
            ") AS verdict JOIN checks ON checks.id = check_id "
            "JOIN properties ON properties.id = property_id "
            "LEFT JOIN files ON files.id = file_id ORDER BY verdict.id"
        )
        while page := self.store.query(query, (*self._parameters, first, last)):
            yield from (_verdict(self.store, list(row)) for row in page)
            first = page[-1]["id"] + 1

    def _and(self, condition: str, *parameters: object) -> Verdicts:
        conditions = f"{self._conditions} AND {condition}"
        return replace(self, _conditions=conditions, _parameters=self._parameters + parameters)

    def _select(self, aggregates: str) -> sqlite3.Row:
        query = f"SELECT {aggregates} FROM verdicts WHERE {self._conditions}"
        return self.store.query(query, self._parameters)[0]


def _verdict(store: Store, columns: list[Any]) -> Verdict:
    holds, args, bindings, atom_holds = 3, 6, 11, 13
    columns[holds] = bool(columns[holds])
    columns[args] = tuple(json.loads(columns[args]))
    columns[bindings] = json.loads(columns[bindings])
    columns[atom_holds] = None if columns[atom_holds] is None else bool(columns[atom_holds])
    return Verdict(store, *columns)


def _row(verdict: Verdict) -> dict[str, Any]:
    row = dict(vars(verdict))
    del row["store"], row["bindings"]
    return row | {f"${name}" if name in row else name: it for name, it in verdict.bindings.items()}


def _moment(text: str) -> datetime:
    return datetime.strptime(text, "%Y-%m-%dT%H:%M:%S.%f%z")


def _text(value: str | int | None) -> str | None:
    if value is None:
        return None
    text = str(value)
    return text.lower() if text.lower() in ("true", "false") else text


def _time(time: float | datetime | None) -> float | None:
    if not isinstance(time, datetime):
        return time
    if time.utcoffset() is None:
        raise ValueError(f"{time} has no time zone, so it could mean several times")
    return time.timestamp()
