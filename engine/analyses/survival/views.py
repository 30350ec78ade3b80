"""The tabs of a survival analysis."""

from collections.abc import Sequence

import numpy as np

from engine.analyses.survival.fit import Cohort, Lifetimes
from engine.analyses.survival.inputs import BEYOND
from engine.contract.finding import HELD_RANGE, Page, Picks
from engine.estimators.kaplan_meier import kaplan_meier
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, Points, Role, Rule
from engine.tables.order import LabelOrder
from engine.views.bands import band_marks, survival_steps
from engine.views.forest import Forest, ForestRow
from engine.views.paging import some_of
from engine.wording.chances import shortened
from engine.wording.nouns import listed
from engine.wording.numbers import PERCENT, chance, plain

_MOST_CURVES = 5


def _steps(group: Cohort, series: int) -> Curve:
    corners = survival_steps(*kaplan_meier(group.times, group.events))
    return Curve(f"steps {series}", *corners, thin=True, role=Role.SERIES, series=series)


def steps_preview(column: str, groups: Sequence[Cohort], order: LabelOrder) -> Figure:
    shown = groups[:_MOST_CURVES]
    marks = list(map(_steps, shown, order.colours([group.name for group in shown])))
    across = Axis(0, max(group.times.max() for group in groups) * 1.02, shortened(column, 40))
    return Figure([Panel(across, Axis(0, 1.05, unit=PERCENT), marks)], "The share still lasting, as observed.")


def curves_page(found: Lifetimes, order: LabelOrder, picks: Picks) -> Page:
    named = {group.name: group for group in found.groups}
    names, controls = some_of(list(named), picks, _MOST_CURVES)
    longest = max(max(named[name].times.max() for name in names) * 1.08, found.beyond * 1.05)
    end = picks[HELD_RANGE][1] if HELD_RANGE in picks else longest
    times = np.linspace(0, 1, 90) ** 1.5 * end
    at = np.array([found.beyond])
    marks: list[Mark] = []
    chances = []
    for series, name in zip(order.colours(names), names, strict=True):
        group = named[name]
        share = found.chance_beyond(group)
        band, curve = band_marks(times, found.survival_band(group, times), shortened(name, 24), series)
        dot = Points(f"beyond {series}", at, np.array([share]), 9, role=Role.SERIES, series=series, label=chance(share))
        marks += [band, _steps(group, series), curve, dot]
        chances.append(f"{chance(share)} for {name}" if name else chance(share))
    marks.append(Rule("beyond", found.beyond, role=Role.GUIDE, label=plain(found.beyond)))
    caption = (
        f"The chance of lasting beyond {plain(found.beyond)} is {listed(chances)}. Curves are the model, with its "
        f"central {PERCENT.exact(found.interval)} interval. Steps are the data alone (Kaplan-Meier)."
    )
    panel = Panel(Axis(0, end, shortened(found.column, 50)), Axis(0, 1.03, "Still lasting", PERCENT), marks)
    drags = {"beyond": lambda time: BEYOND.write(found.recipe, max(time, 0))}
    return Page(Figure([panel], caption), caption=caption, controls=controls, drags=drags)


def medians_page(found: Lifetimes, picks: Picks) -> Page:
    medians = [ForestRow.of(found.median(group), group.name or "All rows") for group in found.groups]
    caption = f"The time by which half have ended, with its central {PERCENT.exact(found.interval)} interval."
    return Forest(f"Median {shortened(found.column, 40)}").page(medians, caption, picks)


def ratios_page(found: Lifetimes, picks: Picks) -> Page:
    ratios = [ForestRow.of(found.ratio(group), group.name) for group in found.groups if group is not found.baseline]
    caption = (
        f"The risk of ending at any moment, against that of {found.baseline.name}, with its central "
        f"{PERCENT.exact(found.interval)} interval. Below 1, a group lasts longer. A hollow dot may be at 1."
    )
    return Forest("Hazard ratio", null=1).page(ratios, caption, picks)
