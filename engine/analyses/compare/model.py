"""A comparison in the model language."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from engine.analyses.compare.groups import Group
from engine.analyses.compare.kinds import Kind
from engine.exact.overdispersion.likelihoods import Overdispersed
from engine.formulas.parser import quote_name, quote_text
from engine.tables.table import Table


def as_model(kind: Kind, groups: Sequence[Group], baseline: int, name: str = "") -> tuple[str, Table | None]:
    """Either way of writing it reports the same names, such as `rate[B]`."""
    dispersed = any(isinstance(group.observed.likelihood, Overdispersed) for group in groups)
    statements = [kind.statement(group, dispersed) for group in groups]
    names, first = [group.name for group in groups], statements[0]
    rows = [len(next(iter(each.columns.values()))) for each in statements]
    if all(rows) and all(each.unknowns == first.unknowns for each in statements):
        lines = _renamed([*first.unknowns, *first.observed], _targets(first.unknowns), lambda each: f"{each}[group]")
        members = [f"{kind.quantity}[{quote_text(each)}]" for each in names]
    else:
        lines = [line for each, own in zip(names, statements, strict=True) for line in _own(own.unknowns, each)]
        lines += [*_by_row(first.unknowns, first.observed, names, rows), *first.observed] if any(rows) else []
        members = [_member(kind.quantity, each) for each in names]
    for group, member in zip(names, members, strict=True):
        if group != names[baseline]:
            lines.append(f"{_member('difference', group)} = {member} - {members[baseline]}")
            lines.append(f"{_member('lift', group)} = {member} / {members[baseline]} - 1")
    columns = {role: np.concatenate([each.columns[role] for each in statements]) for role in first.columns}
    labels = [group for group, count in zip(names, rows, strict=True) for _ in range(count)]
    return "\n".join(lines) + "\n", Table.from_columns({"group": labels, **columns}, name) if any(rows) else None


def _member(quantity: str, group: str) -> str:
    return quote_name(f"{quantity}[{group}]")


def _targets(lines: Sequence[str]) -> list[str]:
    return [line.split()[0] for line in lines]


def _renamed(lines: Sequence[str], names: Sequence[str], rename: Callable[[str], str]) -> list[str]:
    pattern = re.compile(rf"\b({'|'.join(names)})\b")
    return [pattern.sub(lambda found: rename(found[1]), line) for line in lines]


def _own(lines: Sequence[str], group: str) -> list[str]:
    return _renamed(lines, _targets(lines), lambda name: _member(name, group))


def _by_row(unknowns: Sequence[str], observed: Sequence[str], groups: Sequence[str], rows: Sequence[int]) -> list[str]:
    """Defines each name in the observed lines as the value for the row's own group."""
    present = [group for group, count in zip(groups, rows, strict=True) if count]
    return [
        f"{name} = " + " + ".join(f"(group == {quote_text(group)}) * {_member(name, group)}" for group in present)
        for name in _targets(unknowns)
        if re.search(rf"\b{name}\b", " ".join(observed))
    ]
