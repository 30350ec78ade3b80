"""What a fitted survival model says, and its tabs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.bases.sampled.base import central, drawn
from engine.beliefs.sampled import Sampled
from engine.contract.finding import HELD_RANGE, Page, Picks
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.contract.settings import OptionalNumber
from engine.estimators.kaplan_meier import kaplan_meier
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Curve, Mark, Points, Role, Rule, Values
from engine.formulas.keys import Key
from engine.mcmc.snapshot import Snapshot
from engine.views.bands import survival_steps
from engine.views.forest import Forest, ForestRow
from engine.views.paging import some_of
from engine.views.summary import Central, Summary
from engine.wording.chances import shortened
from engine.wording.nouns import listed
from engine.wording.numbers import PERCENT, chance, plain

BEYOND = OptionalNumber(
    "threshold",
    "Chance of lasting beyond",
    low=0,
    refits=False,
    tip="You can also drag the dotted line on the plot. Left empty, it is about the middle of the times observed.",
)
_MOST_CURVES = 5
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


def _steps(group: Cohort, series: int) -> Curve:
    corners = survival_steps(*kaplan_meier(group.times, group.events))
    return Curve(f"steps {series}", *corners, thin=True, role=Role.SERIES, series=series)


def steps_preview(column: str, groups: Sequence[Cohort]) -> Figure:
    marks = [_steps(group, series) for series, group in enumerate(groups[:_MOST_CURVES])]
    across = Axis(0, max(group.times.max() for group in groups) * 1.02, shortened(column, 40))
    return Figure([Panel(across, Axis(0, 1.05, unit=PERCENT), marks)], "The share still lasting, as observed.")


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
            labels[group.key("median_time")] = f"Median {self.column}" + f", {group.name}" * bool(group.name)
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
        """As (draws, times)."""
        shape, median = (
            self.run.draws(name)[:, ::every].reshape(-1, 1) for name in ("shape", group.own("median_time"))
        )
        with np.errstate(over="ignore"):
            return np.exp(-math.log(2) * (times / median) ** shape)

    def lasting(self, group: Cohort) -> Summary:
        shares = Sampled(self._surviving(group, np.array([self.beyond])), support=(0, 1))
        return Central(Quantity(f"Share lasting beyond {plain(self.beyond)}", shares, PERCENT), self.interval)

    def chance_beyond(self, group: Cohort) -> float:
        return float(self._surviving(group, np.array([self.beyond])).mean())

    def values(self) -> dict[Key, float]:
        asked = BEYOND.key in self.recipe.options
        return {group.key("p_beyond"): self.chance_beyond(group) for group in self.groups if asked}

    def curves_page(self, picks: Picks) -> Page:
        named = {group.name: group for group in self.groups}
        names, controls = some_of(list(named), picks, _MOST_CURVES)
        longest = max(max(named[name].times.max() for name in names) * 1.08, self.beyond * 1.05)
        end = picks[HELD_RANGE][1] if HELD_RANGE in picks else longest
        times, every = np.linspace(0, 1, 90) ** 1.5 * end, 1 + self.run.divergent.size // (_CURVE_DRAWS + 1)
        marks: list[Mark] = []
        for series, group in enumerate(named[name] for name in names):
            low, middle, high = central(self._surviving(group, times, every), self.interval)
            at, share, name = np.array([self.beyond]), self.chance_beyond(group), shortened(group.name, 24)
            marks += [
                Band(f"band {series}", times, low, high, role=Role.SERIES, series=series),
                _steps(group, series),
                Curve(f"fit {series}", times, middle, role=Role.SERIES, series=series, label=name),
                Points(
                    f"beyond {series}", at, np.array([share]), 9, role=Role.SERIES, series=series, label=chance(share)
                ),
            ]
        marks.append(Rule("beyond", self.beyond, role=Role.GUIDE, label=plain(self.beyond)))
        chances = [chance(self.chance_beyond(named[name])) + f" for {name}" * bool(name) for name in names]
        caption = (
            f"The chance of lasting beyond {plain(self.beyond)} is {listed(chances)}. Curves are the model, with its "
            f"central {PERCENT.exact(self.interval)} interval. Steps are the data alone (Kaplan-Meier)."
        )
        panel = Panel(Axis(0, end, shortened(self.column, 50)), Axis(0, 1.03, "Still lasting", PERCENT), marks)
        drags = {"beyond": lambda time: BEYOND.write(self.recipe, max(time, 0))}
        return Page(Figure([panel], caption), caption=caption, controls=controls, drags=drags)

    def medians_page(self, picks: Picks) -> Page:
        medians = [ForestRow.of(self.median(group), group.name or "All rows") for group in self.groups]
        caption = f"The time by which half have ended, with its central {PERCENT.exact(self.interval)} interval."
        return Forest(f"Median {shortened(self.column, 40)}").page(medians, caption, picks)

    def ratios_page(self, picks: Picks) -> Page:
        ratios = [ForestRow.of(self.ratio(group), group.name) for group in self.groups if group is not self.baseline]
        caption = (
            f"The risk of ending at any moment, against that of {self.baseline.name}, with its central "
            f"{PERCENT.exact(self.interval)} interval. Below 1, a group lasts longer. A hollow dot may be at 1."
        )
        return Forest("Hazard ratio", null=1).page(ratios, caption, picks)
