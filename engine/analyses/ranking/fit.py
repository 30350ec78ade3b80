"""From groups and priors to a belief about every group's rate."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.analyses.ranking.inputs import RankedGroups
from engine.beliefs.families import Distribution
from engine.checks import conflict
from engine.errors import InputError, blaming
from engine.exact.hierarchical.group_rates import ConjugateRates, GroupRates, ListedRates, distinct_rows
from engine.exact.hierarchical.pooling import POOLINGS, PartialPooling, Population
from engine.exact.update import CLOSED_FORM, QUADRATURE, update
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.tables.table import Table

_MOST_INTEGRATED = 2000  # groups with different data, under a prior that is not conjugate


class Estimates(NamedTuple):
    rates: GroupRates
    method: str
    pooling: PartialPooling | None = None


@dataclass(frozen=True, eq=False)
class RankingProblem:
    """`priors` holds the one prior of every rate, or else those of the pooling's place and agreement."""

    groups: RankedGroups
    priors: dict[str, Distribution]

    def estimate(self, rows: np.ndarray | slice = slice(None)) -> Estimates:
        events, sizes = self.groups.totals(rows)
        return self._separately(events, sizes) if "rate" in self.priors else self._pooled(events, sizes)

    def _pooled(self, events: Values, sizes: Values) -> Estimates:
        (key, place), (_, agreement) = self.priors.items()
        if not (events.any() or place.proper):
            raise InputError(
                "No group has had any event, so there is no typical rate to learn. Rank each on its own "
                f'(pooling = "none"), or state a prior for "{key}".',
                field="options.pooling",
            )
        with blaming(f"priors.{key}" if agreement.proper else f"priors.{list(self.priors)[1]}"):
            pooling = POOLINGS[self.groups.family](events, sizes, place, agreement)
            return Estimates(ConjugateRates(pooling.population, events, sizes), QUADRATURE, pooling)

    def _separately(self, events: Values, sizes: Values) -> Estimates:
        prior, family = self.priors["rate"], self.groups.family
        if not (prior.proper or sizes.all()):
            name = self.groups.names[int(sizes.argmin())]
            message = f'"{name}" has no exposure, so its rate could be anything. Remove it, or state a plausible range.'
            raise InputError(message, field="priors.rate")
        if parameters := family.parameters(prior):
            return Estimates(ConjugateRates(Population.known(family, *parameters), events, sizes), CLOSED_FORM)
        events, sizes, places = distinct_rows(events, sizes)
        if len(events) > _MOST_INTEGRATED:
            raise InputError(
                f"With over {_MOST_INTEGRATED:,} different groups, the prior must be a "
                f"{family.name}. Give it as a range or a guess.",
                field="priors.rate",
            )
        likelihood = self.groups.kind.likelihood
        with blaming("priors.rate"):
            updates = [update(prior, likelihood(*row)) for row in zip(events.tolist(), sizes.tolist(), strict=True)]
        return Estimates(ListedRates([each.posterior for each in updates], places), updates[0].method)

    def surprise(self) -> conflict.Surprise:
        """At the one prior of every rate. Only the groups that lie furthest out on either side are worked out."""
        prior, groups = self.priors["rate"], self.groups
        if not prior.proper:
            return conflict.Surprise()
        low, middle, high = prior.quantile(conflict.LEVELS)
        sds = np.sqrt(groups.sizes * middle + (groups.sizes * (high - low) / 2) ** 2)
        scores = (groups.events - groups.sizes * middle) / np.maximum(sds, 1e-300)
        ends = {int(scores.argmin()), int(scores.argmax())}
        likelihoods = [groups.kind.likelihood(float(groups.events[at]), float(groups.sizes[at])) for at in ends]
        found = conflict.worst([conflict.from_likelihood(prior, each) for each in likelihoods])
        return found._replace(tests=len(scores))

    def model(self) -> tuple[str, Table]:
        """The same in the model language, with a row for each group."""
        groups = self.groups
        lines = [f"{'rate[group]' if key == 'rate' else key} ~ {prior.text()}" for key, prior in self.priors.items()]
        if "rate" not in self.priors:
            lines.append(f"rate[group] ~ {POOLINGS[groups.family].text}")
        totals = dict(zip(groups.kind.columns, (groups.events, groups.sizes), strict=True))
        table = Table.from_columns({"group": groups.names, **totals})
        return "\n".join([*lines, groups.kind.model_line("rate[group]")]), table

    def joint_draws(
        self, found: Estimates, keys: Collection[Key], count: int, rng: np.random.Generator
    ) -> dict[Key, Values]:
        assert found.pooling is not None and isinstance(found.rates, ConjugateRates)
        a, b = found.rates.population.draws(count, rng)
        rates = [key for key in keys if key.labels]
        places = np.array([self.groups.places[key.labels[0]] for key in rates], np.intp)
        draws = dict(zip(rates, found.rates.draws_given(a, b, places, rng).T, strict=True))
        if len(rates) < len(keys):
            draws |= dict(zip(map(Key, self.priors), found.pooling.draws_like(a, b, rng), strict=True))
        return draws
