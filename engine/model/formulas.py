"""Expressions to graphs: resolves names, and checks that each is used as what it is."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from engine.errors import InputError, suggestion
from engine.formulas.functions import CONSTANTS, FUNCTIONS, Aggregate, Function, function_of
from engine.formulas.syntax import (
    Binary,
    Call,
    Expression,
    Index,
    Member,
    Name,
    NumberLiteral,
    Statement,
    TextLiteral,
    Unary,
    children,
)
from engine.model.arithmetic import Array
from engine.model.correlation import Correlation
from engine.model.data import ROW, ModelData
from engine.model.graph import Node, constant, gather, spread
from engine.model.lowering import ELEMENTWISE, OPERATORS, OVER_ROWS
from engine.model.predictors import fuse_predictors
from engine.model.process import Process
from engine.model.signatures import USAGES
from engine.tables.labels import meaning
from engine.tables.table import Table

ROWS = "rows"
BUILT_IN = (ROW, ROWS, *CONSTANTS)


class Value(NamedTuple):
    node: Node
    per_row: bool


class Indexed(NamedTuple):
    """One value for each label."""

    node: Node
    column: str
    labels: tuple[str, ...]


@dataclass
class Scope:
    data: ModelData
    makers: Mapping[str, Statement]  # the line that makes each name, after those that it needs
    correlations: Mapping[str, Correlation]
    partials: dict[str, Node] = field(default_factory=dict)  # of each correlation
    processes: dict[str, Process] = field(default_factory=dict)
    values: dict[str, Value] = field(default_factory=dict)
    indexed: dict[str, Indexed] = field(default_factory=dict)
    _per_row: dict[Index, Node] = field(default_factory=dict)

    def formula(self, expression: Expression) -> Value:
        node, per_row = self._value(expression)
        return Value(fuse_predictors([node])[0] if node.size > 1 else node, per_row)

    def as_recorded(self, expression: Expression) -> Value:
        """With empty cells left as NaN."""
        return self.formula(expression)

    @property
    def table(self) -> Table:
        """The one whose columns the model's text names."""
        return self.data.table

    def is_column(self, name: str) -> bool:
        return name in self.table.names

    def _value(self, expression: Expression) -> Value:
        match expression:
            case NumberLiteral(number):
                return Value(constant(number), False)
            case Name(name):
                return self._named(name)
            case Index():
                return Value(self._each_row(expression), True)
            case Member(name, label):
                family = self._family(name)
                return Value(gather(family.node, np.array([_place(label, family.labels, name)])), False)
            case Unary(_, operand):
                node, per_row = self._value(operand)
                return Value(-node, per_row)
            case Binary(operator, left, right):
                if columns := compared_as_text(expression, self.table):
                    same = constant(self._same_labels(columns, right if isinstance(right, TextLiteral) else left))
                    return Value(same if operator == "==" else 1 - same, True)
                a, b = self._value(left), self._value(right)
                return Value(OPERATORS[operator](a.node, b.node), a.per_row or b.per_row)
            case Call():
                return self._call(expression)
        raise InputError(
            f'The text "{expression.value}" can only be compared with a column, as in group == "{expression.value}". '
            "If it is the name of a column, put it in `backticks`."
        )

    def _named(self, name: str) -> Value:
        if name in self.values:
            return self.values[name]
        if name in self.indexed:
            column = self.indexed[name].column
            raise InputError(f'"{name}" has one value for each {column}. Write {name}[{column}].')
        if self.is_column(name):
            return Value(self.data.numbers(name), True)
        if name == ROW:
            return Value(constant(np.arange(1, self.data.rows + 1)), True)
        if name == ROWS:
            return Value(constant(self.data.rows), False)
        if name in CONSTANTS:
            return Value(constant(CONSTANTS[name]), False)
        nearest = suggestion(name, [*self.table.names, *sorted(self.makers)])
        raise InputError(f'"{name}" is not a column, and no line says what it is. {nearest}'.strip())

    def _family(self, name: str) -> Indexed:
        if name in self.indexed:
            return self.indexed[name]
        if name in self.values or self.is_column(name):
            raise InputError(f'"{name}" does not have a value for each label. Write it without [ ].')
        raise InputError(f'No line says what "{name}[…]" is. {suggestion(name, sorted(self.makers))}'.strip())

    def _each_row(self, reference: Index) -> Node:
        if reference not in self._per_row:
            family = self._family(reference.name)
            codes, labels = self.data.labels(self.index_column(reference.column))
            if family.labels[: len(labels)] != labels:
                places = {label: place for place, label in enumerate(family.labels)}
                if stranger := next((label for label in labels if label not in places), None):
                    raise InputError(
                        f'"{reference.name}" has one value for each {family.column}, and none for the '
                        f'{reference.column} "{stranger}". Write {reference.name}[{family.column}].'
                    )
                codes = np.array([places[label] for label in labels])[codes]
            self._per_row[reference] = gather(family.node, codes)
        return self._per_row[reference]

    def index_column(self, column: str) -> str:
        if column != ROW and not self.is_column(column):
            raise InputError(
                f'"{column}" inside [ ] is not a column. {suggestion(column, self.data.table.names)}'.strip()
            )
        if not self.data.rows:
            raise InputError(f'There is no complete row to take the labels of "{column}" from. Add some data.')
        return column

    def _same_labels(self, columns: tuple[str, ...], text: Expression) -> Array:
        """Labels match as a table's do, whatever their case or their spelling of yes and no."""
        sides = [np.array([*map(meaning, names), ""])[codes] for codes, names in map(self.data.labels, columns)]
        if not isinstance(text, TextLiteral):
            return sides[0] == sides[1]
        codes, names = self.data.labels(columns[0])
        if text.value in names:
            return codes == names.index(text.value)
        known = self.table.column(columns[0]).labels().names
        if known and meaning(text.value) not in {*map(meaning, known), "yes", "no"}:
            raise InputError(f'No row of "{columns[0]}" holds "{text.value}". {suggestion(text.value, known[:500])}')
        return sides[0] == meaning(text.value)

    def _call(self, call: Call) -> Value:
        if call.name in USAGES:
            raise InputError(f'{call.name} is a distribution. Give it a line of its own, as in "x ~ {call.name}(…)".')
        function = function_of(call)
        arguments = [self._value(argument) for argument in call.arguments]
        if isinstance(function, Aggregate) and function.over_rows(call):
            return Value(self._summary(call, function, arguments[0], self.data.rows), False)
        nodes = [argument.node for argument in arguments]
        result = _folded(function, nodes) or ELEMENTWISE[call.name](*nodes)
        return Value(result, any(argument.per_row for argument in arguments))

    def _summary(self, call: Call, function: Aggregate, column: Value, rows: int) -> Node:
        name = call.name
        if not column.per_row:
            raise InputError(f"{name} is given a single value. Give it a column, or 2 or more values.")
        if rows < function.fewest_rows:
            raise InputError(f"There are too few complete rows to take the {name} of. Add data, or write a number.")
        return _folded(function, [spread(column.node, rows)]) or OVER_ROWS[name](column.node, rows)


@dataclass(kw_only=True)
class OtherRows(Scope):
    """The model's formulas on rows other than those fitted. What is one number stays as it is in `fitted`."""

    fitted: Scope

    @classmethod
    def of(cls, fitted: Scope, data: ModelData, numbers: Array) -> Self:
        """`numbers` are what `row` stands for."""
        scope = cls(data, fitted.makers, fitted.correlations, fitted.partials, {**fitted.processes}, fitted=fitted)
        scope.values = {name: value for name, value in fitted.values.items() if not value.per_row}
        built_in = {ROW: Value(constant(numbers), True), ROWS: Value(constant(fitted.data.rows), False)}
        scope.values |= {k: value for k, value in built_in.items() if not (scope.is_column(k) or k in fitted.makers)}
        return scope

    @property
    def table(self) -> Table:
        return self.fitted.table

    def differs_by_row(self, name: str) -> bool:
        """Whether a line makes the name, and must be built again on these rows."""
        return name in self.makers and (name in self.fitted.indexed or self.fitted.values[name].per_row)

    def _value(self, expression: Expression) -> Value:
        return self.fitted.formula(expression) if is_fixed(expression) else super()._value(expression)


def is_fixed(expression: Expression) -> bool:
    """Whether it turns a column or a family into one number."""
    if isinstance(expression, Call):
        return expression.name in FUNCTIONS and FUNCTIONS[expression.name].over_rows(expression)
    return isinstance(expression, Member)


def row_parts(expression: Expression, table: Table) -> Iterator[Expression]:
    """The parts that are worked out from a row's own cells. A comparison of labels is not taken apart."""
    waiting = [expression]
    while waiting:
        if not is_fixed(part := waiting.pop()):
            yield part
            waiting += () if compared_as_text(part, table) else children(part)


@np.errstate(all="ignore")
def _folded(function: Function, nodes: list[Node]) -> Node | None:
    """Its value, unless an unknown goes into it."""
    if all(node.constant for node in nodes):
        return constant(function.apply(*(node.data for node in nodes)))
    return None


def compared_as_text(expression: Expression, table: Table) -> tuple[str, ...]:
    """The columns whose labels the expression compares, with a text or with each other."""
    if not isinstance(expression, Binary) or expression.operator not in ("==", "!="):
        return ()
    sides = (expression.left, expression.right)
    columns = tuple(side.name for side in sides if isinstance(side, Name) and side.name in table.names)
    if any(isinstance(side, TextLiteral) for side in sides):
        for side in sides:
            if isinstance(side, Name) and not columns:
                nearest = suggestion(side.name, table.names)
                raise InputError(f'Text can only be compared with a column, and "{side.name}" is not one. {nearest}')
        return columns
    return columns if len(columns) == 2 and any(table.column(name).kind == "text" for name in columns) else ()


def _place(label: str, labels: tuple[str, ...], name: str) -> int:
    if label not in labels:
        raise InputError(f'"{name}" has no value for "{label}". {suggestion(label, labels[:500])}')
    return labels.index(label)
