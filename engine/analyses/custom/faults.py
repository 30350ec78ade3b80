"""Every fault in the text of a model, where building it stops at the first.

A faulty line is replaced by a stand-in that makes the same name, and the model is built again.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.analyses.custom.foreign.drafts import DOUBT
from engine.analyses.custom.foreign.recognition import refuse_foreign
from engine.errors import InputError, SeveralErrors
from engine.formulas.syntax import error_at
from engine.formulas.tokens import tokenize, without_comment
from engine.model.build import build_model
from engine.model.model import Model
from engine.model.parser import declared_names, model_lines
from engine.tables.table import Table

_MOST_FAULTS = 10
_ANY_UNKNOWN = "~ DiscreteUniform(1, 2)"  # whole and positive, so that nearly every parameter takes it
# With these the model has an unknown and an observation, whichever of its own lines are faulty.
_PURPOSE = (f"`an unknown` {_ANY_UNKNOWN}", "`a value` = 1", "`a value` ~ Poisson(`an unknown`)")
_OWN_NAME = re.compile('"an unknown"|"a value"')
_HABITS = {
    r"\[\s*\w+\s*-\s*\d+\s*\]": "For an earlier row write previous(y), or previous(level[row], start) for an unknown.",
    r"^\s*\w+\s*<-": "A definition is written with =, as in mu = a + b * x.",
    r"^\s*(log|log10|sqrt|logit)\(.*\)\s*~": "Name it first, as in logged = log(y), and then write logged ~ Normal(…).",
    r"^\s*(log|logit)\(.*\)\s*(=|<-)": "Put the inverse on the right, as in p = invlogit(…) or rate = exp(…).",
    r"//": "A comment starts with #.",
}


class _StandIn(NamedTuple):
    """Two replacements for a line. A fault that shows under only one of them is the replacement's own."""

    single: str
    per_row: str

    @classmethod
    def of(cls, line: str) -> "_StandIn":
        first, *rest = tokenize(line)
        if first.kind != "name":
            return _BLANK
        indexed = len(rest) >= 3 and rest[0].is_symbol("[") and rest[2].is_symbol("]")
        target = line[: (rest[2] if indexed else first).end]
        single = f"{target} {_ANY_UNKNOWN}"
        defined = not indexed and bool(rest) and rest[0].is_symbol("=")
        return cls(single, f"{target} = row" if defined else single)


_BLANK = _StandIn("", "")


def checked_model(text: str, table: Table | None) -> Model:
    """As `build_model`, but a refusal names every fault, or the program that the text was written for."""
    try:
        return build_model(text, table)
    except InputError as first:
        if first.line is None:
            raise
        refuse_foreign(text, table)
        lines = model_lines(text)
        faults = {fault.line or 0: fault for fault in _faults(lines, table, first)} or {0: first}
        raise SeveralErrors([_explained(faults[line], lines) for line in sorted(faults)]) from None


def _explained(fault: InputError, lines: Sequence[str]) -> InputError:
    """A line that a rewrite left in doubt, or that follows a habit from another language, is told what to do."""
    if fault.line is None or fault.line > len(lines):
        return fault
    line = lines[fault.line - 1]
    if doubt := DOUBT.search(line):
        return error_at(fault.line, f"This needs your eye. {doubt[1]} Then remove the ? and its note.")
    advice = next((advice for habit, advice in _HABITS.items() if re.search(habit, without_comment(line))), None)
    return error_at(fault.line, advice) if advice and "Expected" in fault.message else fault


def _fault_in(lines: Sequence[str], table: Table | None) -> InputError | None:
    try:
        build_model("\n".join(lines), table)
    except InputError as error:
        return error
    return None


def _same(fault: InputError | None, other: InputError) -> bool:
    return fault is not None and fault.message == other.message


def _faults(lines: Sequence[str], table: Table | None, first: InputError) -> Iterator[InputError]:
    replaced: dict[int, _StandIn] = {}

    def mended() -> tuple[list[str], list[str]]:
        pairs = [replaced.get(number, _StandIn(line, line)) for number, line in enumerate(lines, start=1)]
        return [pair.single for pair in pairs], [pair.per_row for pair in pairs]

    while len(replaced) < _MOST_FAULTS:
        single, per_row = mended()
        fault = _fault_in([*single, *_PURPOSE], table)
        if fault is None or fault.line is None or fault.line > len(lines) or not single[fault.line - 1].strip():
            break
        if fault.line in replaced:
            replaced[fault.line] = _BLANK
            continue
        if single == per_row or _same(_fault_in([*per_row, *_PURPOSE], table), fault):
            alone = _fault_in(single, table)  # which offers none of our own names
            yield alone if alone and alone.line == fault.line and _OWN_NAME.search(fault.message) else fault
        line = lines[fault.line - 1]
        named_elsewhere = any(declared_names("\n".join(lines)).count(name) > 1 for name in declared_names(line))
        replaced[fault.line] = _BLANK if DOUBT.search(line) and named_elsewhere else _StandIn.of(line)
    if 0 < len(replaced) < _MOST_FAULTS and first.line not in replaced and _same(_fault_in(mended()[0], table), first):
        yield first  # a fault of the whole, such as that nothing is observed
