"""Steps as a recipe or a project writes them."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from engine.errors import InputError, suggestion
from engine.tables.cells import stored, written
from engine.tables.steps.compute import Compute
from engine.tables.steps.distinct import Distinct
from engine.tables.steps.join import Join
from engine.tables.steps.recode import Recode
from engine.tables.steps.stack import Stack
from engine.tables.steps.step import Refer, Step
from engine.tables.steps.summarise import Summarise
from engine.tables.table import Table

Find = Callable[[dict[str, Any]], Table]  # the inverse of `Refer`
Names = str | tuple[str, ...]  # one may stand without its list
_EXAMPLES = {
    "compute": '{ margin = "profit / sales" }',
    "summarise": '{ by = ["user"], columns = { visits = "count()" } }',
    "stack": '{ columns = ["Jan", "Feb"], names = "month", values = "sales" }',
    "join": '{ data = "users.csv", on = ["user"] }',
    "recode": '{ column = "sex", labels = { "1" = "male" } }',
    "distinct": '["id"]',
}


class _Summarise(msgspec.Struct, forbid_unknown_fields=True):
    by: Names
    columns: dict[str, str] = {}


class _Stack(msgspec.Struct, forbid_unknown_fields=True):
    columns: Names
    names: str = Stack.names
    values: str = Stack.values


class _Recode(msgspec.Struct, forbid_unknown_fields=True):
    column: str
    labels: dict[str, str | int | float | bool]


class _Join(msgspec.Struct):
    """Its other keys say where the table is."""

    on: Names
    other_on: Names = ()
    columns: Names = ()
    steps: list[dict[str, Any]] = []


def write_steps(steps: Iterable[Step], refer: Refer) -> list[dict[str, Any]]:
    return [{step.kind: step.written(refer)} for step in steps]


def read_steps(entries: Iterable[dict[str, Any]], find: Find) -> tuple[Step, ...]:
    return tuple(_read_entry(entry, number, find) for number, entry in enumerate(entries, 1))


def _read_entry(entry: dict[str, Any], number: int, find: Find) -> Step:
    for kind in entry:
        if kind not in _EXAMPLES:
            raise InputError(f'Step {number}: there is no step "{kind}". {suggestion(kind, _EXAMPLES)}', field="steps")
    if len(entry) != 1:
        raise InputError(f"Step {number} must do one thing. Give each step a [[steps]] line of its own.", field="steps")
    ((kind, value),) = entry.items()
    try:
        return _read_step(kind, value, find)
    except msgspec.ValidationError as error:
        fault = str(error).replace("$.", "").replace("$", kind)
        raise InputError(f"Step {number}: {fault}. Write it like {kind} = {_EXAMPLES[kind]}.", field="steps") from error


def _read_step(kind: str, value: Any, find: Find) -> Step:
    match kind:
        case "compute":
            formulas = msgspec.convert(value, dict[str, str | int | float])
            return Compute({name: str(formula) for name, formula in formulas.items()})
        case "summarise":
            summarise = msgspec.convert(value, _Summarise)
            return Summarise(_names(summarise.by), summarise.columns)
        case "stack":
            stack = msgspec.convert(value, _Stack)
            return Stack(_names(stack.columns), stack.names, stack.values)
        case "recode":
            recode = msgspec.convert(value, _Recode)
            return Recode(recode.column, {old: written(stored(new)) for old, new in recode.labels.items()})
        case "join":
            join = msgspec.convert(value, _Join)
            table = find({key: each for key, each in value.items() if key not in _Join.__struct_fields__})
            return Join(
                table, _names(join.on), read_steps(join.steps, find), _names(join.columns), _names(join.other_on)
            )
    return Distinct(_names(msgspec.convert(value, Names)))


def _names(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names
