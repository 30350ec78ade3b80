"""The Over time tab: each arm's lift as the days went by, and how the verdict stood on each."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs
from scipy import special

from engine.analyses.experiment.effects import Effect
from engine.analyses.experiment.fit import Readout
from engine.analyses.experiment.metrics import Metric
from engine.analyses.experiment.plan import ExperimentPlan, plan_page
from engine.analyses.experiment.sentences import halves_words
from engine.analyses.experiment.subgroups import by_half
from engine.analyses.experiment.views import metric_pick
from engine.beliefs.arrays import Array
from engine.contract.finding import Page, Picks
from engine.decisions.evidence import LUCK_ALLOWED, allowing_for, log_odds_of_estimates
from engine.estimators.arm_levels import Contrast
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, MarkRole, Points, Rule
from engine.views.bands import band_marks
from engine.views.paging import evenly, one_of
from engine.wording.dates import date_words
from engine.wording.nouns import capitalised
from engine.wording.numbers import LIFT, PERCENT, chance, plain

SO_FAR, EACH_DAY, NEXT_TIME = "All days so far", "Each day by itself", "A plan for the next one"
_MOST_LOOKS = 45
_MOST_ROWS_READ = 20_000_000  # over all the looks
_MOST_BANDS = 3
_MOST_LABELLED = 6
_LUCK = "Chance that it is luck"


class ContrastHistory(NamedTuple):
    """A contrast at each of the `times`. Its arrays are by time and arm."""

    times: Array
    contrast: Contrast


def so_far(found: Readout, metric: Metric) -> ContrastHistory:
    """What the scorecard would have shown at the end of each day."""
    days = found.enrolment.days
    assert days is not None
    most = int(np.clip(_MOST_ROWS_READ // len(days.codes), 8, _MOST_LOOKS))
    looks = evenly(np.arange(len(days.starts)), most)
    contrasts = [found.measured(metric).until(day).against(found.control) for day in looks.tolist()]
    return ContrastHistory(days.starts[looks], Contrast(*np.stack(contrasts, axis=1)))


def _each_day(found: Readout, metric: Metric) -> ContrastHistory:
    """Very many days are joined into even stretches."""
    days = found.enrolment.days
    assert days is not None
    count = len(days.starts)
    periods = np.arange(count) // -(-count // _MOST_LOOKS)
    measured = found.measured(metric)
    levels = measured.once("each day", lambda: measured.by_period(measured.design.in_periods(periods)))
    return ContrastHistory(np.bincount(periods, days.starts) / np.bincount(periods), levels.against(found.control))


def luck(found: Readout, metric: Metric, course: ContrastHistory) -> Array:
    """By time and arm, by the rule that the verdict follows."""
    scale = found.measured(metric).typical_effect
    with np.errstate(all="ignore"):
        log_odds = log_odds_of_estimates(course.contrast.differences, course.contrast.cautious_errors, scale)
    return np.asarray(special.expit(-log_odds - allowing_for(0, found.tries(metric))))


def history_page(found: Readout, picks: Picks) -> Page:
    if found.enrolment.days is None:
        return Page(caption="This needs rows from two or more days. Choose their Date, under Who saw what.")
    metric, controls = metric_pick(found, picks, found.primary)
    plan = ExperimentPlan.like(found, metric)
    shown = one_of("shown", "Show", [SO_FAR, EACH_DAY, *([NEXT_TIME] if plan else [])], picks)
    if plan and shown.value == NEXT_TIME:
        traffic = f"{plain(plan.traffic, 2)} new {found.enrolment.noun.many} a day"
        caption = f"For a new experiment with this one's baseline and {traffic}, split evenly."
        caption += f" The curve is for a change of {LIFT.exact(plan.lift)} in {metric.words}."
        return replace(plan_page(plan), caption=caption, controls=[*controls, shown])
    course = so_far(found, metric) if shown.value == SO_FAR else _each_day(found, metric)
    panels = [_lift_panel(found, metric, course, dotted=shown.value == EACH_DAY)]
    description = f"The change in {metric.words} on each day, with its {PERCENT.exact(found.interval)} range."
    caption = _wearing(found, metric)
    if shown.value == SO_FAR:
        lucks = luck(found, metric, course)
        panels.append(_luck_panel(found, course.times, lucks))
        description = f"The change in {metric.words} as the days went by, and the chance that it is luck."
        caption = f"{_since(found, metric, course.times, lucks)} {caption}"
    figure = Figure(panels, description, (3, 2)[: len(panels)])
    return Page(figure, caption=caption, controls=[*controls, shown])


def _labelled(found: Readout) -> list[int]:
    return [found.featured, *(arm for arm in found.others if arm != found.featured)][:_MOST_LABELLED]


def _lift_panel(found: Readout, metric: Metric, course: ContrastHistory, *, dotted: bool) -> Panel:
    measured = found.measured(metric)
    relative = found.beliefs[metric.place].has_lift and not measured.shape.signed
    ends = course.contrast.ends(found.interval, relative=relative)
    heights = _heights(ends[:, :, found.others], settled=not dotted)
    marks: list[Mark] = [Rule("same", 0.0, vertical=False, role=MarkRole.GUIDE)]
    for arm in found.others:
        known = np.isfinite(ends[:, :, arm]).all(axis=0)
        reach = heights[1] - heights[0]
        own = np.clip(ends[:, known, arm], heights[0] - reach, heights[1] + reach)
        label = found.names[arm] if arm in _labelled(found) else ""
        band, curve = band_marks(course.times[known], own, label, found.colours[arm])
        marks += [band] if len(found.others) <= _MOST_BANDS or arm == found.featured else []
        marks.append(structs.replace(curve, key=f"estimate of {arm}"))
        if dotted:
            marks.append(
                Points(f"days {arm}", course.times[known], own[1], 5, role=MarkRole.SERIES, series=curve.series)
            )

    def read(place: float, _: float) -> str:
        at = int(np.abs(course.times - place).argmin())
        low, middle, high = ends[:, at].tolist()
        effects = {
            found.names[arm]: Effect(low[arm], middle[arm], high[arm], relative, measured) for arm in _labelled(found)
        }
        parts = [
            f"{name}: {effect.signed(effect.estimate)} ({effect.range})"
            for name, effect in effects.items()
            if np.isfinite(effect.low)
        ]
        return "\n".join([date_words(course.times[at]), *parts])

    y = Axis.around(*heights, unit=LIFT if relative else measured.unit)
    title = f"{capitalised(metric.words)}: change from {found.spoken(found.control)}"
    return Panel(Axis.along(course.times, dates=True), y, marks, title, read)


def _heights(ends: Array, *, settled: bool) -> tuple[float, float]:
    """The widest ranges, such as those of the first days, run off the plot."""
    kept = ends[:, ends.shape[1] // 5 :] if settled else ends
    if not np.isfinite(kept).any():
        return -1.0, 1.0
    levels = (0, 1) if settled else (0.1, 0.9)
    low = min(np.nanquantile(kept[0], levels[0]), np.nanmin(kept[1]), 0)
    high = max(np.nanquantile(kept[2], levels[1]), np.nanmax(kept[1]), 0)
    return float(low), float(high)


def _luck_panel(found: Readout, times: Array, lucks: Array) -> Panel:
    marks: list[Mark] = [
        Rule("needed", LUCK_ALLOWED, vertical=False, role=MarkRole.GUIDE, label="A verdict below this")
    ]
    for arm in found.others:
        known = np.isfinite(lucks[:, arm])
        marks.append(
            Curve(f"luck {arm}", times[known], lucks[known, arm], role=MarkRole.SERIES, series=found.colours[arm])
        )

    def read(place: float, _: float) -> str:
        at = int(np.abs(times - place).argmin())
        known = [arm for arm in _labelled(found) if np.isfinite(lucks[at, arm])]
        return "\n".join([date_words(times[at]), *(f"{found.names[arm]}: {chance(lucks[at, arm])}" for arm in known)])

    return Panel(Axis.along(times, dates=True), Axis(-0.03, 1.03, unit=PERCENT), marks, _LUCK, read)


def _since(found: Readout, metric: Metric, times: Array, lucks: Array) -> str:
    scores = found.scores[metric]
    clear = [arm for arm in _labelled(found) if scores[arm].result.gain or scores[arm].result.harm]
    if found.withheld or not clear:
        return "Early swings are normal. It is safe to look every day: a verdict waits until luck is unlikely."
    arm = clear[0]
    first = min(int(np.flatnonzero(np.append(True, ~(lucks[:, arm] <= LUCK_ALLOWED)))[-1]), len(times) - 1)
    what = f"The {'gain' if scores[arm].result.gain else 'harm'} from {found.spoken(arm)}"
    return f"{what} has been clear since {date_words(times[first], year=False)}, however often you have looked."


def _wearing(found: Readout, metric: Metric) -> str:
    changed = [words for arm in _labelled(found) if (words := halves_words(found, metric, arm))]
    if changed:
        return f"{capitalised('; '.join(changed[:2]))}."
    halves = by_half(found.measured(metric), found.featured, found.control)
    if halves is not None and halves.is_likelier_than_not and abs(halves.alone[0]) > abs(halves.alone[1]):
        return f"The change with {found.spoken(found.featured)} may be wearing off, but that could still be luck."
    return "There is no clear sign of it wearing off."
