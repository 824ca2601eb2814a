"""Which columns of a query's result come from rows. `select 4172` has none, and so proves nothing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, build_scope

from .table import Table


class Lineage(NamedTuple):
    tables: set[str]
    invented: list[bool]  # for each column; empty where the query could not be followed


def trace(query: str, tables: Sequence[Table]) -> Lineage:
    schema: dict[str, Any] = {table.name: dict.fromkeys(map(_escaped, table.names), "text") for table in tables}
    try:
        parsed = sqlglot.parse_one(query.strip().rstrip(";"), read="sqlite")
        root = build_scope(qualify(parsed, dialect="sqlite", schema=schema, validate_qualify_columns=False))
        named = {each.name.lower() for each in parsed.find_all(exp.Table)}
        return Lineage(named, [not is_real for _, is_real in _Tracer(tables).outputs(root)] if root else [])
    except (SqlglotError, RecursionError):
        return Lineage({table.name for table in tables}, [])


def _escaped(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class _Tracer:
    def __init__(self, tables: Sequence[Table]) -> None:
        self._real = {
            table.name: {column.name.lower() for column in table.columns if not column.is_invented} for table in tables
        }

    def outputs(self, scope: Scope) -> list[tuple[str, bool]]:
        """Each column's name, and whether it rests on rows."""
        if scope.set_operation_scopes:
            left, right = map(self.outputs, scope.set_operation_scopes)
            return [(name, first and second) for (name, first), (_, second) in zip(left, right, strict=False)]
        selects: list[Any] = getattr(scope.expression, "selects", [])
        return [(each.alias_or_name.lower(), self._rests_on_rows(each, scope)) for each in selects]

    def _rests_on_rows(self, expression: exp.Expr, scope: Scope) -> bool:
        inner = {id(each.expression): each for each in scope.subquery_scopes}
        for node in expression.walk(prune=lambda each: id(each) in inner):
            if id(node) in inner:
                found = any(is_real for _, is_real in self.outputs(inner[id(node)]))
            elif isinstance(node, exp.Column):
                found = self._is_real(node, scope)
            else:
                found = _counts(node) and self._has_rows(scope)
            if found:
                return True
        return False

    def _is_real(self, column: exp.Column, scope: Scope | None) -> bool:
        if scope is None:
            return False
        source = scope.sources.get(column.table)
        if source is None:  # `rowid`, or a column of an outer query
            return self._is_real(column, scope.parent) if column.table else self._has_rows(scope)
        if isinstance(source, Scope):
            return dict(self.outputs(source)).get(column.name.lower(), False)
        return column.name.lower() in self._real.get(source.name.lower(), ())

    def _has_rows(self, scope: Scope) -> bool:
        sources = [source for _, source in scope.selected_sources.values()]
        return any(
            self._has_rows(each) if isinstance(each, Scope) else self._real.get(each.name.lower()) for each in sources
        ) or any(map(self._has_rows, scope.set_operation_scopes))


def _counts(node: object) -> bool:
    """These tell of the rows without naming a column."""
    return isinstance(node, exp.Count | exp.Window) or (isinstance(node, exp.Sum) and node.this.name == "1")
