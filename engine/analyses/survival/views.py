"""The tabs of a survival analysis, but for the retention grid."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.analyses.survival.fit import CURVE_DRAWS, Lifetimes
from engine.analyses.survival.inputs import BEYOND
from engine.analyses.survival.pictures import MOST_CURVES, steps
from engine.analyses.survival.reading import Cohort, Lives
from engine.analyses.survival.sentences import after
from engine.analyses.survival.structure import BEND, CHANGE, SLOPE, Covariate
from engine.bases.glm.predictors import Predictor
from engine.beliefs.arrays import central
from engine.beliefs.sampled import Sampled
from engine.contract.finding import HELD_RANGE, Page, Picks
from engine.contract.posterior import Quantity
from engine.estimators.kaplan_meier import number_at_risk, share_beyond
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Mark, MarkRole, Points, Rule, Segments, Texts, Values
from engine.views.bands import band_marks
from engine.views.forest import Forest, ForestRow
from engine.views.paging import evenly, one_of, some_of
from engine.views.summary import Central
from engine.wording.amounts import amount
from engine.wording.chances import quoted, shortened
from engine.wording.dates import SECONDS_A_DAY, date_words
from engine.wording.nouns import listed
from engine.wording.numbers import PERCENT, chance, plain

_MOST_TICKS = 60
_TICK = 0.018  # half of its height
_LINE = 0.1  # the height of a line of numbers at risk
_EVERYONE = "Nothing"
_IN_POINTS = "Share still going"
_AS_RATIO = "Risk ratio"


def _split_by(lives: Lives, predictor: Predictor) -> list[tuple[Cohort, int]]:
    """A cohort for each label, or for the low, the middle and the high third of a number. Each has its colour."""
    values = predictor.values
    if predictor.choices:
        return [(lives.cohort(predictor.choices[at], values == at), predictor.colour(at)) for at in predictor.shown]
    cuts = np.unique(np.quantile(values, [1 / 3, 2 / 3], method="lower"))
    thirds = np.searchsorted(cuts, values)

    def name(own: Values) -> str:
        ends = (own.min(), own.max())
        words = (date_words(end * SECONDS_A_DAY) if predictor.kind == "date" else plain(end, 4) for end in ends)
        return " to ".join(dict.fromkeys(words))

    return [(lives.cohort(name(values[thirds == at]), thirds == at), int(at)) for at in np.unique(thirds)]


def _colours(lives: Lives) -> dict[str, int]:
    names = [group.name for group in lives.shown_groups]
    return dict(zip(names, lives.order.colours(names), strict=True))


def _ticks(cohort: Cohort, series: int) -> Segments:
    """Where rows were last seen, still going."""
    times = evenly(np.unique(cohort.times[cohort.events == 0]), _MOST_TICKS)
    shares = share_beyond(cohort.curve, times)
    return Segments(
        f"ticks {series}", times, shares - _TICK, times, shares + _TICK, 1, role=MarkRole.SERIES, series=series
    )


def _at_risk(shown: Sequence[tuple[Cohort, int]], across: Axis) -> list[Mark]:
    """Beneath the curves, each cohort has a line of numbers in its colour."""
    times = np.array([at for at, _ in across.ticks(1, lambda _: 0) if at <= 0.97 * across.high])
    marks: list[Mark] = [Rule("floor", 0, vertical=False, role=MarkRole.FAINT)]
    for line, (cohort, series) in enumerate(shown):
        numbers = [f"{count:,}" for count in number_at_risk(cohort.times, times)]
        heights = np.full(len(times), -(line + 0.8) * _LINE)
        marks.append(Texts(f"at risk {series}", times, heights, numbers, role=MarkRole.SERIES, series=series))
    return marks


def _curve_times(found: Lifetimes, last: float) -> Values:
    """A flexible curve has a corner at the start of each period."""
    corners = found.structure.spells.periods.starts if found.structure.flexible else np.zeros(1)
    return np.union1d(np.linspace(0, 1, 60) ** 1.5 * last, corners[corners < last])


def curves_page(found: Lifetimes, first: Predictor | None, picks: Picks) -> Page:
    """With no groups, it opens split by the `first` predictor, if one is given."""
    lives = found.lives
    column = lives.group_column
    splits = {column.title if column else _EVERYONE: None} | {each.title: each for each in lives.predictors}
    split = one_of("split", "Split by", list(splits), picks, first.title if first and not column else None)
    predictor = splits[split.value]
    coloured = zip(lives.shown_groups, _colours(lives).values(), strict=True)
    named = {
        cohort.name: (cohort, series) for cohort, series in (_split_by(lives, predictor) if predictor else coloured)
    }
    names, controls = some_of(list(named), picks, MOST_CURVES)
    shown = [named[name] for name in names]
    longest = max(max(cohort.times.max() for cohort, _ in shown) * 1.08, found.beyond * 1.05)
    end = picks[HELD_RANGE][1] if HELD_RANGE in picks else longest
    at = np.array([found.beyond])
    marks: list[Mark] = []
    chances = []
    for cohort, series in shown:
        times = _curve_times(found, min(max(cohort.times.max(), found.beyond), end))
        share = found.chance_beyond(cohort)
        ends = central(found.surviving(cohort, times, CURVE_DRAWS), found.interval)
        band, curve = band_marks(times, ends, series=series)
        # The dot names its curve, as at the start the curves are too close to tell apart.
        label = f"{shortened(cohort.name, 24)}: {chance(share)}" if cohort.name else chance(share)
        dot = Points(f"beyond {series}", at, np.array([share]), 9, role=MarkRole.SERIES, series=series, label=label)
        marks += [band, steps(cohort, series), _ticks(cohort, series), curve, dot]
        chances.append(f"{chance(share)} for {shortened(cohort.name, 24)}" if cohort.name else chance(share))
    across = Axis(-0.045 * end, end, shortened(lives.heading, 50))
    beyond = amount(plain(found.beyond), lives.unit)
    marks += [*_at_risk(shown, across), Rule("beyond", found.beyond, role=MarkRole.GUIDE, label=shortened(beyond, 30))]
    caption = (
        f"The chance of lasting beyond {beyond} is {listed(chances)}. Shading is the "
        f"{PERCENT.exact(found.interval)} range, ticks are those still going, "
        "and the numbers say how many were followed that long."
    )
    up = Axis(-(len(shown) + 0.5) * _LINE, 1.03, "Still going", PERCENT, first_tick=0)
    drags = {"beyond": lambda time: BEYOND.write(found.recipe, max(time, 0))}
    controls = [split, *controls] if lives.predictors else controls
    return Page(Figure([Panel(across, up, marks)], caption), caption=caption, controls=controls, drags=drags)


def medians_page(found: Lifetimes, picks: Picks) -> Page:
    lives = found.lives
    reached = [group for group in lives.shown_groups if found.has_median(group)]
    colours = _colours(lives)
    medians = [
        ForestRow.of(found.median(group), group.name or "All rows", MarkRole.SERIES, colours[group.name])
        for group in reached
    ]
    caption = f"The time by which half have ended, with its central {PERCENT.exact(found.interval)} interval."
    if lives.predictors:
        caption += " It is for rows whose predictors are all at their average."
    if rest := [quoted(group.name, 30) for group in lives.shown_groups if group not in reached]:
        caption += f" The data do not reach it for {listed(rest, 4)}."
    return Forest(f"Median {'days' if lives.dates else shortened(lives.heading, 40)}").page(medians, caption, picks)


def ratios_page(found: Lifetimes, picks: Picks) -> Page:
    colours = _colours(found.lives)
    ratios = [
        ForestRow.of(found.ratio(group), group.name, MarkRole.SERIES, colours[group.name]) for group in found.others
    ]
    when = "on average while both were watched" if found.structure.flexible else "at any moment"
    caption = (
        f"The risk of ending {when}, against that of {found.problem.baseline.name}, with its central "
        f"{PERCENT.exact(found.interval)} interval. Below 1, a group lasts longer. A hollow dot may be at 1."
    )
    return Forest("Hazard ratio", null=1).page(ratios, caption, picks)


def _driver_row(found: Lifetimes, slope: Covariate, in_points: bool) -> ForestRow:
    if in_points:
        row = ForestRow.of(
            Central(Quantity(slope.factor.words, Sampled(100 * found.gain(slope.factor))), found.interval)
        )
    else:
        row = ForestRow.of(found.slope_ratio(slope))
    uneven = found.structure.has(BEND, slope.predictor) or found.structure.has(CHANGE, slope.predictor)
    return row._replace(note="An average: split the Survival tab by it to see more." if uneven else "")


def drivers_page(found: Lifetimes, clear: Sequence[Predictor], picks: Picks) -> Page:
    """Only the predictors that the finding calls `clear` have solid dots."""
    measure = one_of("measure", "Effect on", [_IN_POINTS, _AS_RATIO], picks)
    in_points = measure.value == _IN_POINTS
    rows = [
        _driver_row(found, slope, in_points)._replace(hollow=slope.predictor not in clear)
        for slope in found.structure.of_kind(SLOPE)
    ]
    rows.sort(key=lambda row: -abs(row.estimate if in_points else np.log(row.estimate)))
    forest = Forest("Risk of ending, as a ratio (hazard ratio)", null=1)
    if in_points:
        forest = Forest(f"More still going {after(found.lives, plain(found.beyond))}, in percentage points", null=0)
    caption = (
        f"The effect of each change while the rest stay the same, with its central {PERCENT.exact(found.interval)} "
        "interval. A hollow dot may be no effect at all."
    )
    page = forest.page(rows, caption, picks)
    return replace(page, controls=[measure, *page.controls])
