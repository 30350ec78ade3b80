"""From groups and priors to a belief about every group's rate or average."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.analyses.ranking.kinds import Ranked
from engine.beliefs.arrays import lazy
from engine.beliefs.families import Distribution
from engine.checks import conflict
from engine.contract.assumptions import Check
from engine.errors import InputError, blaming
from engine.exact.hierarchical.families import POOLINGS
from engine.exact.hierarchical.group_rates import ConjugateRates, GroupRates, ListedRates, distinct_rows, separate_rates
from engine.exact.hierarchical.pooling import PartialPooling
from engine.exact.update import CLOSED_FORM, QUADRATURE, update
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.observations.grouped import GroupedRows
from engine.tables.table import Table

_MOST_INTEGRATED = 2000  # groups with different data, under a prior that is not conjugate


class GroupEstimates(NamedTuple):
    rates: GroupRates
    method: str
    pooling: PartialPooling | None = None


@dataclass(frozen=True, eq=False)
class RankingProblem:
    """`seen` are the rows as they were read, and `groups` the same with the remedies applied.

    `priors` holds the one prior of every group, or else those of the pooling's place and agreement.
    """

    ranked: Ranked
    seen: GroupedRows
    groups: GroupedRows
    priors: dict[str, Distribution]
    checks: Sequence[Check] = ()

    @lazy
    def unknown(self) -> str:
        return self.groups.kind.unknown

    @lazy
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.groups.names)}

    def estimate(self, rows: np.ndarray | None = None) -> GroupEstimates:
        events, sizes = self.groups.effective(rows)
        return self._separately(events, sizes) if len(self.priors) == 1 else self._pooled(events, sizes)

    def _pooled(self, events: Values, sizes: Values) -> GroupEstimates:
        (key, place), (_, agreement) = self.priors.items()
        family = self.groups.family
        if not (events.any() or place.proper or family.support[0] < 0):
            raise InputError(
                "No group has had any event, so there is no typical rate to learn. Rank each on its own, "
                f'or state a prior for "{key}".',
                field="options.pooling",
            )
        with blaming(f"priors.{key}" if agreement.proper else f"priors.{list(self.priors)[1]}"):
            pooling = POOLINGS[family.standard](events, sizes, place, agreement, family)
            return GroupEstimates(ConjugateRates(pooling.population, events, sizes), QUADRATURE, pooling)

    def _separately(self, events: Values, sizes: Values) -> GroupEstimates:
        prior = self.priors[self.unknown]
        family = self.groups.family
        field = f"priors.{self.unknown}"
        if not (prior.proper or sizes.all()):
            name = self.groups.names[int(sizes.argmin())]
            message = f'"{name}" has no exposure, so its rate could be anything. Remove it, or state a plausible range.'
            raise InputError(message, field=field)
        if rates := separate_rates(family, prior, events, sizes):
            return GroupEstimates(rates, CLOSED_FORM)
        events, sizes, places = distinct_rows(events, sizes)
        if len(events) > _MOST_INTEGRATED:
            message = f"With over {_MOST_INTEGRATED:,} different groups, {self.ranked.simple_prior(family.name)}."
            raise InputError(message, field=field)
        likelihood = self.groups.likelihood
        with blaming(field):
            updates = [update(prior, likelihood(*row)) for row in zip(events.tolist(), sizes.tolist(), strict=True)]
        return GroupEstimates(ListedRates([each.posterior for each in updates], places), updates[0].method)

    def surprise(self) -> conflict.Surprise:
        """At the one prior of every group. Only the groups that lie furthest out on either side are worked out."""
        prior = self.priors[self.unknown]
        if not prior.proper:
            return conflict.Surprise()
        family = self.groups.family
        events, sizes = self.groups.effective()
        low, middle, high = prior.quantile(conflict.LEVELS)
        variance = family.moments(*family.updated(0.0, 0.0, np.array(middle * 1e6), np.array(1e6)))[1] * 1e6
        sds = np.sqrt(sizes * variance + (sizes * (high - low) / 2) ** 2)
        scores = (events - sizes * middle) / np.maximum(sds, 1e-300)
        ends = {int(scores.argmin()), int(scores.argmax())}
        likelihoods = [self.groups.likelihood(float(events[at]), float(sizes[at])) for at in ends]
        found = conflict.worst([conflict.from_likelihood(prior, each) for each in likelihoods])
        return found._replace(tests=len(scores))

    def model(self) -> tuple[str, Table]:
        """The same in the model language, with a row for each group."""
        pooled = len(self.priors) > 1
        priors = [f"{key if pooled else f'{key}[group]'} ~ {prior.text()}" for key, prior in self.priors.items()]
        lines, columns = self.ranked.model(self.groups, pooled)
        return "\n".join([*priors, *lines]), Table.from_columns({"group": self.groups.names, **columns})

    def joint_draws(
        self, found: GroupEstimates, keys: Collection[Key], count: int, rng: np.random.Generator
    ) -> dict[Key, Values]:
        assert found.pooling is not None and isinstance(found.rates, ConjugateRates)
        a, b = found.rates.population.draws(count, rng)
        rates = [key for key in keys if key.labels]
        places = np.array([self.places[key.labels[0]] for key in rates], np.intp)
        draws = dict(zip(rates, found.rates.draws_given(a, b, places, rng).T, strict=True))
        if len(rates) < len(keys):
            draws |= dict(zip(map(Key, self.priors), found.pooling.draws_like(a, b, rng), strict=True))
        return draws
