"""Checks rows for each departure in turn, and applies the remedies that are to be allowed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from engine.contract.assumptions import Check, Policy
from engine.figures.marks import Values
from engine.inputs.priors import Scale
from engine.observations.observed import Observed
from engine.tables.row_caches import row_cache


class Examinable(Protocol):
    """What a test needs to know of a kind of observation."""

    @property
    def scale(self) -> Scale: ...

    def level(self, observed: Observed) -> float: ...

    def residuals(self, observed: Observed) -> Values: ...

    def __hash__(self) -> int: ...


Groups = tuple[Observed, ...]  # the rows of each group, or of the only one


class Examined(NamedTuple):
    """`remedied` gives the same groups with the departure allowed for."""

    check: Check
    remedied: Callable[[], Sequence[Observed]]


# One test covers all the groups, as a test of each would often miss what they share. None means that it does not apply.
Examination = Callable[[Examinable, Groups, Policy], Examined | None]


class Checked(NamedTuple):
    groups: Groups
    checks: tuple[Check, ...]


@row_cache(maxsize=16)
def checked(kind: Examinable, groups: Groups, policy: Policy, examinations: tuple[Examination, ...]) -> Checked:
    """Keyed on the rows, so that dragging a prior runs no test again. Each test sees the remedies before it."""
    checks = []
    for examine in examinations:
        if sum(len(group.values) for group in groups) < 2 or (examined := examine(kind, groups, policy)) is None:
            continue
        checks.append(replace(examined.check, allowed=policy.allows(examined.check)))
        if checks[-1].allowed:
            groups = tuple(examined.remedied())
    return Checked(groups, tuple(checks))
