"""What a fitted survival model says: medians, hazard ratios and survival curves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.analyses.survival.inputs import BEYOND
from engine.bases.sampled.base import central, drawn
from engine.beliefs.sampled import Sampled
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.mcmc.snapshot import Snapshot
from engine.views.summary import Central, Summary
from engine.wording.numbers import PERCENT, plain

_CURVE_DRAWS = 1000


class Cohort(NamedTuple):
    name: str
    times: Values
    events: Values

    def key(self, quantity: str) -> Key:
        return Key.of(quantity, self.name) if self.name else Key(quantity)

    def own(self, quantity: str) -> str:
        """As the sampler names it."""
        return str(self.key(quantity))


@dataclass(frozen=True, eq=False)
class Lifetimes:
    recipe: Recipe
    column: str
    groups: Sequence[Cohort]
    baseline: Cohort
    run: Snapshot
    interval: float

    @cached_property
    def others(self) -> list[Cohort]:
        """Those that differ most surely from the baseline come first."""

        def doubt(group: Cohort) -> float:
            logs = np.log(self.run.draws(group.own("median_time")) / self.run.draws(self.baseline.own("median_time")))
            return -abs(logs.mean()) / (logs.std() or 1)

        return sorted((group for group in self.groups if group is not self.baseline), key=doubt)

    @cached_property
    def quantities(self) -> dict[Key, Quantity]:
        labels = {Key("shape"): "Shape"}
        for group in self.groups:
            labels[group.key("median_time")] = f"Median {self.column}" + (f", {group.name}" if group.name else "")
        for group in (group for group in self.groups if group is not self.baseline):
            labels[group.key("hazard_ratio")] = f"Hazard ratio, {group.name} vs {self.baseline.name}"
        return {key: drawn(self.run, key, label) for key, label in labels.items()}

    def median(self, group: Cohort) -> Summary:
        return Central(self.quantities[group.key("median_time")], self.interval)

    def ratio(self, group: Cohort) -> Summary:
        return Central(self.quantities[group.key("hazard_ratio")], self.interval)

    @cached_property
    def beyond(self) -> float:
        typed = BEYOND.read(self.recipe)
        return float(f"{np.median(self.baseline.times):.2g}") if typed is None else typed

    def _surviving(self, group: Cohort, times: Values, every: int = 1) -> Values:
        """The Weibull survival function, 2^−(time / median)^shape, as (draws, times)."""
        shape, median = (
            self.run.draws(name)[:, ::every].reshape(-1, 1) for name in ("shape", group.own("median_time"))
        )
        with np.errstate(over="ignore"):
            return np.exp(-math.log(2) * (times / median) ** shape)

    def survival_band(self, group: Cohort, times: Values) -> Values:
        """The share that lasts beyond each time: the low end of its central interval, its median and the high end."""
        every = 1 + self.run.divergent.size // (_CURVE_DRAWS + 1)
        return central(self._surviving(group, times, every), self.interval)

    def lasting(self, group: Cohort) -> Summary:
        shares = Sampled(self._surviving(group, np.array([self.beyond])), support=(0, 1))
        return Central(Quantity(f"Share lasting beyond {plain(self.beyond)}", shares, PERCENT), self.interval)

    def chance_beyond(self, group: Cohort) -> float:
        return float(self._surviving(group, np.array([self.beyond])).mean())

    def values(self) -> dict[Key, float]:
        asked = BEYOND.key in self.recipe.options
        return {group.key("p_beyond"): self.chance_beyond(group) for group in self.groups if asked}
