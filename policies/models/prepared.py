"""Statements whose SQL is built once, for the path that every call takes.

The ORM builds each query anew, which takes about ten times as long as the database does to run it,
and was most of a decision's time. These are still written as querysets. They lean on how Django 5.2
compiles one, so a new Django needs the tests run on both databases.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import CharField, DateTimeField, Expression, Field, Model, QuerySet, UUIDField
from django.db.models.query import get_related_populators
from django.db.models.sql import UpdateQuery

Row = TypeVar("Row", bound=Model)


class Given(Expression):
    """Stands for a value that is given by name each time the statement runs."""

    def __init__(self, name: str, kind: "type[Field[Any, Any]]") -> None:
        super().__init__(output_field=kind())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any]]:
        return "%s", (self,)


def text(name: str) -> Any:
    return Given(name, CharField)


def uuid(name: str) -> Any:
    return Given(name, UUIDField)


def moment(name: str) -> Any:
    return Given(name, DateTimeField)


class Select(Generic[Row]):
    def __init__(self, rows: QuerySet[Row]) -> None:
        self._rows = rows

    def all(self, **values: Any) -> list[Row]:
        compiler, sql, parameters, converters, related = self._compiled
        columns = compiler.klass_info["select_fields"]
        own = slice(columns[0], columns[-1] + 1)
        names = [column.target.attname for column, *_ in compiler.select[own]]
        found = []
        for row in compiler.apply_converters(_run(sql, parameters, values, fetch=True), converters):
            found.append(self._rows.model.from_db(DEFAULT_DB_ALIAS, names, row[own]))
            for populator in related:
                populator.populate(row, found[-1])
        return found

    def first(self, **values: Any) -> Row | None:
        return next(iter(self.all(**values)), None)

    @cached_property
    def _compiled(self) -> tuple[Any, ...]:
        compiler: Any = self._rows.query.chain().get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        related = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]
        return compiler, sql, parameters, converters, related


class Update:
    def __init__(self, rows: QuerySet[Any], **changes: Any) -> None:
        self._rows, self._changes = rows, changes

    def run(self, **values: Any) -> int:
        """The number of rows that it changed."""
        return int(_run(*self._compiled, values, fetch=False))

    @cached_property
    def _compiled(self) -> tuple[str, Sequence[Any]]:
        query: Any = self._rows.query.chain(UpdateQuery)
        query.add_update_values(self._changes)
        sql, parameters = query.get_compiler(DEFAULT_DB_ALIAS).as_sql()
        return sql, parameters


def insert(row: Model) -> None:
    """Like `save`, for a new row. An automatic id is not read back."""
    sql, fields = _insert_statement(type(row))
    _write(sql, row, fields)
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def save(row: Model, names: tuple[str, ...]) -> None:
    sql, fields = _save_statement(type(row), names)
    _write(sql, row, fields)


@cache
def _insert_statement(model: type[Model]) -> tuple[str, list[Any]]:
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    columns, marks = (
        ", ".join(f'"{field.column}"' for field in fields),
        ", ".join(["%s"] * len(fields)),
    )
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({marks})', fields


@cache
def _save_statement(model: type[Model], names: tuple[str, ...]) -> tuple[str, list[Any]]:
    fields: list[Any] = [model._meta.get_field(name) for name in names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f'UPDATE "{model._meta.db_table}" SET {changes} WHERE "id" = %s', [
        *fields,
        model._meta.pk,
    ]


def _write(sql: str, row: Model, fields: list[Any]) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    values = [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
    with _cursor(connection) as cursor:
        cursor.execute(sql, values)


def _run(sql: str, parameters: Sequence[Any], values: dict[str, Any], *, fetch: bool) -> Any:
    connection = connections[DEFAULT_DB_ALIAS]
    filled = [
        each.output_field.get_db_prep_value(values[each.name], connection)
        if isinstance(each, Given)
        else each
        for each in parameters
    ]
    with _cursor(connection) as cursor:
        cursor.execute(sql, filled)
        return cursor.fetchall() if fetch else cursor.rowcount


def _cursor(connection: Any) -> Any:
    """Django's own cursor writes the values into the SQL, which PostgreSQL must then plan anew."""
    if connection.vendor != "postgresql":
        return connection.cursor()
    connection.ensure_connection()
    return connection._prepare_cursor(connection.Database.Cursor(connection.connection))
