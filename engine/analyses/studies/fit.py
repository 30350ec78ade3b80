"""The studies as they were read, and what they say together."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from engine.analyses.studies.kinds import StudyKind
from engine.analyses.studies.outliers import outlier
from engine.beliefs.arrays import Array, lazy
from engine.beliefs.belief import Belief
from engine.beliefs.deferred import Deferred
from engine.beliefs.distribution import Distribution
from engine.beliefs.families import HalfCauchy, truncate
from engine.beliefs.grid import NoAreaError
from engine.beliefs.mapped import Mapped
from engine.contract.roles import Rows
from engine.errors import InputError
from engine.exact.studies.likelihoods import Likelihoods
from engine.exact.studies.random_effects import RandomEffects
from engine.formulas.keys import Key
from engine.tables.table import Table
from engine.wording.numbers import significant

MEAN, SPREAD, POOLED, NEW = map(Key, ("mean", "spread", "pooled", "new"))
_FOR_FEW = 12  # widens the default prior on the spread 4 times for two studies, whose scatter may be small by luck
_CUT_AT = 3  # times the widest usual spread of logarithms; a longer tail would allow absurd rates and ratios
_TAME_SPREAD = 1.5  # if the spread of logarithms may be wider, a ratio's mean rests on its far tail


def effect_key(name: str) -> Key:
    return Key.of("effect", name)


@dataclass(frozen=True, eq=False)
class Studies:
    """Those that are ticked and complete. `seen` has each one's counts in words, if it has any."""

    kind: StudyKind[Any]
    names: Sequence[str]
    likelihoods: Likelihoods
    seen: Sequence[str]
    rows: Rows
    look_like_ratios: bool = False

    @lazy
    def default_spread(self) -> Distribution:
        """Nearly flat as far as the results scatter, with a tail that lets two or three of them leave real doubt."""
        own = self.likelihoods
        scatter = float(own.weighted_mean(np.array([own.estimated_spread]))[1][0]) * len(own) ** 0.5
        scale = (1 + _FOR_FEW / len(own) ** 2) * scatter
        widest = self.kind.widest_default
        prior = HalfCauchy(significant(min(scale, widest), 2))
        if math.isinf(widest):
            return prior
        return truncate(prior, 0, significant(_CUT_AT * max(widest, own.estimated_spread), 2))

    @lazy
    def outlier(self) -> str | None:
        """The name of one that lies far from all the rest."""
        study = outlier(self.likelihoods)
        return None if study is None else self.names[study]

    def without(self, study: int) -> "Studies":
        kept = [at for at in range(len(self.names)) if at != study]
        names = [self.names[at] for at in kept]
        seen = [self.seen[at] for at in kept]
        rows = self.rows._replace(used=self.rows.used[kept])
        return replace(self, names=names, likelihoods=self.likelihoods.without(study), seen=seen, rows=rows)


@dataclass(frozen=True, eq=False)
class StudiesProblem:
    studies: Studies
    mean_prior: Distribution
    stated_spread: Distribution | None

    @property
    def spread_prior(self) -> Distribution:
        return self.stated_spread or self.studies.default_spread

    def fit(self) -> "Pooled":
        try:
            return Pooled(self, RandomEffects(self.studies.likelihoods, self.mean_prior, self.spread_prior))
        except NoAreaError:
            message = "With this prior, the results leave the spread without limits. Give it a range, or clear it."
            raise InputError(message, field="priors.spread") from None

    def model(self) -> tuple[str, Table]:
        kind = self.studies.kind
        own, new = ("level[study]", "new_level") if kind.pooled_on else ("effect[study]", "new")
        observed, columns = kind.model(self.studies.likelihoods, own)
        lines = [
            f"mean ~ {self.mean_prior.text()}" + (f"  # {kind.pooled_on}" if kind.pooled_on else ""),
            f"spread ~ {self.spread_prior.text()}",
            f"{own} ~ Normal(mean, spread)",
            f"{new} ~ Normal(mean, spread)",
        ]
        if kind.pooled_on:
            shown = {"effect[study]": own, "pooled": "mean", "new": new}
            lines += [f"{name} = {kind.formula.format(level)}" for name, level in shown.items()]
        return "\n".join([*lines, observed]), Table.from_columns({"study": list(self.studies.names), **columns})


class Pooled:
    """Beliefs are on the scale that is shown, except those of `effects`."""

    def __init__(self, problem: StudiesProblem, effects: RandomEffects) -> None:
        self.problem = problem
        self.effects = effects
        self.kind = problem.studies.kind
        self._without: dict[int, Pooled | None] = {}

    def _shown(self, belief: Belief, *, long_tailed: bool = False) -> Belief:
        return Mapped(belief, self.kind.mapping, long_tailed=long_tailed) if self.kind.pooled_on else belief

    @lazy
    def _long_tailed(self) -> bool:
        return self.kind.unbounded and self.effects.spread.sf(_TAME_SPREAD) > 1e-5

    @lazy
    def pooled(self) -> Belief:
        return self._shown(self.effects.mean, long_tailed=self._long_tailed)

    @lazy
    def new(self) -> Belief:
        return self._shown(self.effects.new, long_tailed=self._long_tailed)

    def _effect(self, study: int) -> Belief:
        return self._shown(self.effects.effects([study])[0])

    @lazy
    def shrunken(self) -> list[Belief]:
        return [Deferred(partial(self._effect, study)) for study in range(len(self.effects.studies))]

    def without(self, study: int) -> "Pooled | None":
        """As if it were unticked. None if the rest give no answer."""
        if study not in self._without:
            try:
                self._without[study] = replace(self.problem, studies=self.problem.studies.without(study)).fit()
            except InputError:
                self._without[study] = None
        return self._without[study]

    def joint_draws(self, keys: Collection[Key], count: int, rng: np.random.Generator) -> dict[Key, Array]:
        means, spreads = self.effects.draws(count, rng)
        levels = {POOLED: means, NEW: rng.normal(means, spreads)}
        wanted = set(keys)
        for study, key in enumerate(map(effect_key, self.problem.studies.names)):
            if key in wanted:
                levels[key] = self.effects.studies.draw(study, means, spreads, rng)
        with np.errstate(over="ignore"):
            shown = {key: np.minimum(self.kind.mapping.forward(values), 1e100) for key, values in levels.items()}
        return {MEAN: means, SPREAD: spreads, **shown}
