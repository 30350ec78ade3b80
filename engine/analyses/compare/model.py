"""A comparison in the model language."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.analyses.compare.groups import Group
from engine.analyses.compare.kinds import ComparedKind
from engine.beliefs.families import Flat, truncate
from engine.estimators.blocks import Blocks
from engine.figures.marks import Values
from engine.formulas.parser import quote_name, quote_text
from engine.observations.estimates import estimate_lines
from engine.observations.kind import Naming
from engine.tables.table import Table

_NO_OVERDISPERSION = "exp(20)"  # as a shape or a concentration


def as_model(kind: ComparedKind, groups: Sequence[Group], baseline: int) -> tuple[str, Table | None]:
    """Either way of writing it reports the same names, such as `rate[B]`."""
    names = [group.name for group in groups]
    tables = [_columns(group) for group in groups]
    rows = [len(next(iter(table.values()))) for table in tables]
    indexed = [kind.unknown_lines(group, _indexed) for group in groups]
    if all(rows) and all(lines == indexed[0] for lines in indexed):
        lines = [*indexed[0], *_observed_lines(groups[0], _indexed)]
        members = [f"{kind.quantity}[{quote_text(each)}]" for each in names]
    else:
        lines = [line for group in groups for line in kind.unknown_lines(group, partial(_member, group.name))]
        lines += _by_row([group for group, count in zip(groups, rows, strict=True) if count])
        members = [_member(each, kind.quantity) for each in names]
    lines += _effects(names, members, baseline)
    columns = {role: np.concatenate([table[role] for table in tables]) for role in tables[0]}
    labels = [group for group, count in zip(names, rows, strict=True) for _ in range(count)]
    return "\n".join(lines) + "\n", Table.from_columns({"group": labels, **columns}) if any(rows) else None


def as_model_within_blocks(
    kind: ComparedKind, groups: Sequence[Group], baseline: int, blocks: Blocks
) -> tuple[str, Table]:
    """The groups' estimates are jointly Student's t."""
    names = [group.name for group in groups]
    members = [_member(name, kind.quantity) for name in names]
    seen = kind.within_blocks(blocks, groups)
    columns = [f"estimate_{place + 1}" for place in range(len(groups))]
    lines = [
        f"{member} ~ {truncate(kind.prior_on_quantity(group) or Flat(), *kind.support).text()}"
        for member, group in zip(members, groups, strict=True)
    ]
    lines.append("# Each estimate is a group's average over the pairs or days, so their errors go together.")
    lines += estimate_lines(seen, members, columns)
    table = Table.from_columns({column: [level] for column, level in zip(columns, seen.levels.tolist(), strict=True)})
    return "\n".join([*lines, *_effects(names, members, baseline), ""]), table


def _effects(names: Sequence[str], members: Sequence[str], baseline: int) -> list[str]:
    lines = []
    for group, member in zip(names, members, strict=True):
        if group != names[baseline]:
            lines.append(f"{_member(group, 'difference')} = {member} - {members[baseline]}")
            lines.append(f"{_member(group, 'lift')} = {_member(group, 'difference')} / abs({members[baseline]})")
    return lines


def _indexed(unknown: str) -> str:
    return f"{unknown}[group]"


def _member(group: str, unknown: str) -> str:
    return quote_name(f"{unknown}[{group}]")


def _columns(group: Group) -> dict[str, Values]:
    return {role: values for part in group.parts for role, values in part.kind.model_columns(part.observed).items()}


def _observed_lines(group: Group, name: Naming) -> list[str]:
    return [line for part in group.parts for line in part.kind.observed_lines(part, name)]


def _unknowns_of_rows(group: Group) -> list[str]:
    named: dict[str, str] = {}
    _observed_lines(group, lambda unknown: named.setdefault(unknown, unknown))
    return list(named)


def _by_row(groups: Sequence[Group]) -> list[str]:
    """The observed lines of the widest group, with each unknown defined as the value for the row's own group."""
    if not groups:
        return []
    widest = max(groups, key=lambda group: len(_unknowns_of_rows(group)))
    lines = []
    for unknown in _unknowns_of_rows(widest):
        values = (_member(g.name, unknown) if unknown in _unknowns_of_rows(g) else _NO_OVERDISPERSION for g in groups)
        terms = (f"(group == {quote_text(group.name)}) * {value}" for group, value in zip(groups, values, strict=True))
        lines.append(f"{unknown} = {' + '.join(terms)}")
    return [*lines, *_observed_lines(widest, str)]
