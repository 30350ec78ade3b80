"""The usable rows of an analysis with one unknown, and their likelihood."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from engine.beliefs.belief import Belief
from engine.contract.roles import Roles, Rows
from engine.decisions.more_data import ObservableRate
from engine.errors import blaming
from engine.exact.likelihoods import Likelihood
from engine.figures.marks import Values
from engine.observations.timeline import Timeline

Reduce = Callable[..., Any]  # takes values, sizes and, by name, any extras
_HAIR = 1e-9


class OverTime(Protocol):
    """How dated rows move."""

    def pattern(self, times: Values) -> Values:
        """What the seasons add to the level at those times."""


@dataclass(frozen=True, eq=False)
class Observed:
    """Each used row has a value and a size, such as successes and trials.

    `reduce` gives the plain likelihood, which can be added to another. Remedies change the rest: `widen` gives a wider
    model of the rows, and `design_effect` rows are worth only one independent row. `extras` are any further numbers
    that each row has. `stated` completes a likelihood, as with the user's priors on its other parameters.
    """

    reduce: Reduce
    roles: Roles | None = None
    rows: Rows = Rows(np.empty(0, np.intp), 0)  # noqa: RUF009
    values: Values = field(default_factory=lambda: np.empty(0))
    sizes: Values = field(default_factory=lambda: np.empty(0))
    note: str = ""  # how the cells were read, where that needs saying
    widen: Reduce | None = None
    design_effect: float = 1.0
    extras: Mapping[str, Values] = field(default_factory=dict)
    stated: Callable[[Any], Likelihood] | None = None
    set_aside: int = 0  # wild rows, which count as used but say nothing about the unknown
    course: OverTime | None = None  # where drift or a season is allowed for

    def _reduced(self, reduce: Reduce, places: slice | np.ndarray = slice(None)) -> Any:
        extras = {name: column[places] for name, column in self.extras.items()}
        return reduce(self.values[places], self.sizes[places], **extras)

    @cached_property
    def plain(self) -> Likelihood:
        found: Likelihood = self._reduced(self.reduce)
        return found

    @cached_property
    def row_model(self) -> Likelihood:
        """Of independent rows. It says how a single row arises."""
        found: Likelihood = self._reduced(self.widen) if self.widen else self.plain
        return found

    @cached_property
    def likelihood(self) -> Likelihood:
        return self._completed(self.row_model)

    def given(self, stated: Callable[[Any], Likelihood]) -> "Observed":
        """The same rows under other priors. What was worked out from the rows alone is shared."""
        _ = self.row_model, self.totals, self._firsts
        twin = copy.copy(self)
        vars(twin).pop("likelihood", None)
        vars(twin)["stated"] = stated
        return twin

    def _completed(self, likelihood: Likelihood) -> Likelihood:
        likelihood = self.stated(likelihood) if self.stated else likelihood
        return likelihood.discounted(self.design_effect) if self.design_effect > 1 else likelihood

    def discounted(self, design_effect: float) -> "Observed":
        """The excess variances of separate causes add up (Cameron, Gelbach and Miller, 2011).

        The result is always above 1, so that groups which are discounted together are written alike in a model.
        """
        return replace(self, design_effect=max(self.design_effect + design_effect - 1, 1 + _HAIR))

    @cached_property
    def totals(self) -> tuple[float, float]:
        return float(self.values.sum()), float(self.sizes.sum())

    def source(self, belief: Belief) -> ObservableRate:
        """Further rows like these, to be added to `belief`."""
        return ObservableRate(belief, self.plain.support[1] == 1, self.design_effect * self.row_model.design_effect)

    def take(self, places: np.ndarray) -> "Observed":
        """Some of the used rows. The others are not counted as skipped."""
        rows = Rows(self.rows.used[places], 0)
        extras = {name: column[places] for name, column in self.extras.items()}
        return replace(self, rows=rows, values=self.values[places], sizes=self.sizes[places], extras=extras)

    def having(self, present: np.ndarray) -> "Observed":
        """With the rows skipped for which `present`, which covers the whole table, is false."""
        kept = self.take(np.flatnonzero(present[self.rows.used]))
        skipped = self.rows.skipped + len(self.values) - len(kept.values)
        return replace(kept, rows=kept.rows._replace(skipped=skipped))

    def labelled(self, role: str) -> tuple["Observed", np.ndarray, list[str]]:
        """The rows that have a label in a column, the code of each, and the labels in order of appearance."""
        assert self.roles is not None
        with blaming(f"columns.{role}"):
            labels = self.roles.column(role).labels()
        kept = self.having(labels.codes >= 0)
        present, codes = np.unique(labels.codes[kept.rows.used], return_inverse=True)
        return kept, codes, [labels.names[code] for code in present.tolist()]

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline.of(self.roles, self.rows.used)

    @cached_property
    def _firsts(self) -> dict[int, Any]:
        return {0: self._reduced(self.reduce, slice(0))}

    def first(self, count: int) -> Likelihood:
        """The likelihood of the earliest rows. Each call builds on the last, so a whole history takes one pass."""
        if count >= len(self.values):
            return self.likelihood
        order, known = self.timeline.order, self._firsts
        if count and count not in known and self.widen:
            known[count] = self._reduced(self.widen, order[:count])
        elif count not in known:
            start = max(done for done in list(known) if done < count)
            known[count] = known[start] + self._reduced(self.reduce, order[start:count])
        return self._completed(known[count])
