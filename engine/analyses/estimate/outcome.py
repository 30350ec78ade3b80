"""The Outcome tab: the result's distribution against a target that can be dragged, and which inputs matter most."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.analyses.estimate.inputs import QUESTION
from engine.analyses.estimate.sentences import EstimateWording, spoken
from engine.contract.finding import HELD_RANGE, Drags, Page, Picks
from engine.contract.recipe import Recipe
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Bars, Curve, Mark, MarkRole, Points, Rule, Segments, Texts, Values
from engine.inputs.question import Question
from engine.inputs.worksheet.editing import label_of
from engine.inputs.worksheet.glances import density, few_values
from engine.views.density import peak, plot_range, readout
from engine.wording.chances import shortened
from engine.wording.numbers import PERCENT, chance, rounded_for

_MOST_BARS = 5
_LONGEST_NAME = 28
_WORTH_SAYING = 0.015  # of the doubt
_POINTS = 300


class _Side(NamedTuple):
    """A stretch of the axis that the targets mark off."""

    low: float
    high: float
    role: MarkRole
    label: str


def _sides(wording: EstimateWording) -> list[_Side]:
    if (question := wording.question) is None:
        return [_Side(-math.inf, math.inf, MarkRole.POSTERIOR, "")]
    at, upper = question.threshold, question.upper
    if question.side == "between":
        inside = _Side(at, upper, MarkRole.POSTERIOR, f"{chance(wording.probability(question))} chance")
        return [_Side(-math.inf, at, MarkRole.FAINT, ""), inside, _Side(upper, math.inf, MarkRole.FAINT, "")]
    better = True if wording.of_loss else wording.more_is_better
    bad = MarkRole.FAINT if better is None else MarkRole.ALERT
    above_is_good = (wording.stated is None or question.side == "above") if better is None else better
    roles = (bad, MarkRole.POSTERIOR) if above_is_good else (MarkRole.POSTERIOR, bad)
    names = ("Loss", "Profit") if wording.of_loss else ("Below", "Above")
    below, above = (chance(wording.probability(question._replace(side=side))) for side in ("below", "above"))
    return [
        _Side(-math.inf, at, roles[0], f"{names[0]}: {below}"),
        _Side(at, math.inf, roles[1], f"{names[1]}: {above}"),
    ]


def _shaded(x: Values, y: Values, sides: Sequence[_Side]) -> Iterator[Mark]:
    for k, side in enumerate(sides):
        start, end = max(side.low, x[0]), min(side.high, x[-1])
        if start < end:
            across = np.concatenate([[start], x[(x > start) & (x < end)], [end]])
            heights = np.interp(across, x, y)
            yield Band(f"side {k}", across, np.zeros(len(across)), heights, role=side.role)
            role = MarkRole.POSTERIOR if side.role is MarkRole.FAINT else side.role
            yield Curve(f"belief {k}", across, heights, role=role)
            # The label goes on the outer flank, clear of the peak and of the target.
            below = np.cumsum(heights) / (heights.sum() or 1)
            flank = below > 0.7 if k else below <= max(0.5, below[0])
            yield Curve(f"flank {k}", across[flank], heights[flank], role=role, label=side.label)


def _bars(x: Values, y: Values, sides: Sequence[_Side], span: float) -> Iterator[Mark]:
    width = min(0.8 * float(np.diff(x).min(initial=span)), span / 12)
    places = np.searchsorted([side.high for side in sides], x, side="right")
    for k, side in enumerate(sides):
        yield Bars(f"side {k}", x[places == k], y[places == k], max(width, span / 200), role=side.role)
    if len(x) <= 2 * _MOST_BARS:
        yield Texts("chances", x, y, [chance(each, certain=True) for each in y], (0.5, 0), role=MarkRole.GUIDE)


def _summed_up(wording: EstimateWording, x: Values, y: Values, top: float) -> list[Mark]:
    middle = np.array([wording.summary.median])
    height = np.interp(middle, x, y).clip(max=top)
    low, high = (np.array([end]) for end in wording.summary.region[0])
    level = np.array([0.08 * top])
    beside = middle + 0.012 * (x[-1] - x[0])
    likely = f"{PERCENT.exact(wording.interval)} range"
    return [
        Segments("stem", middle, np.zeros(1), middle, height, 1),
        Segments("range", low, level, high, level, 1.5, role=MarkRole.GUIDE),
        Texts("range name", beside, level * 1.1, [likely], (0, 0), role=MarkRole.GUIDE),
        Points("middle", middle, height, 9),
        Texts("middle name", beside, height + level / 4, [f"Middle estimate {wording.amount(middle[0])}"], (0, 0)),
    ]


def _spike(wording: EstimateWording, usual: float, top: float, span: float) -> list[Mark]:
    at, height = np.array([usual]), np.array([1.12 * top])
    words = f"Exactly {wording.row.unit.exact(usual, 6)}: {chance(1 - wording.p_otherwise)}"
    rightmost = usual > wording.otherwise.median
    beside = at + (-0.015 if rightmost else 0.015) * span
    return [
        Segments("stem", at, np.zeros(1), at, height, 3),
        Points("middle", at, height, 9),
        Texts("middle name", beside, height, [words], (int(rightmost), 0.5)),
    ]


def target_rules(wording: EstimateWording) -> list[Rule]:
    if (question := wording.question) is None:
        return []
    targets = {"target": question.threshold} | ({"upper": question.upper} if question.side == "between" else {})
    if wording.of_loss or wording.stated is None:
        return [Rule("target", 0.0, role=MarkRole.GUIDE, label="Break-even" if wording.of_loss else "")]
    return [
        Rule(key, at, role=MarkRole.GUIDE, label=f"Target {question.unit.exact(at)}") for key, at in targets.items()
    ]


def target_drags(wording: EstimateWording, recipe: Recipe) -> Drags:
    question = wording.stated or Question("above", 0, math.inf, wording.row.unit)
    return {
        "target": lambda value: QUESTION.dragged(recipe, question, False, value),
        "upper": lambda value: QUESTION.dragged(recipe, question, True, value),
    }


def _belief_panel(wording: EstimateWording, picks: Picks) -> Panel:
    row = wording.row
    rules = target_rules(wording)
    few = few_values(row)
    usual = None if few else wording.usual
    if usual is not None:  # its spike would flatten all the rest
        row = replace(row, belief=wording.otherwise.quantity.belief, values=row.values[row.values != usual])
    low, high = (few[0][0], few[0][-1]) if few else plot_range([row.belief], 0.003 if usual is None else 0.03)
    span = high - low or abs(low) or 1.0
    near = [rule.position for rule in rules if low - span < rule.position < high + span]
    if few or not all(low < at < high for at in near):
        low, high = min([low, *near]) - 0.08 * span, max([high, *near]) + 0.08 * span
    if not few:
        (start, end), *_ = wording.summary.region
        low, high = min(low, start - 0.03 * span), max(high, end + 0.03 * span)
    low, high = picks.get(HELD_RANGE) or (low, high)
    x, y = few or density(row, low, high, _POINTS)
    top = (float(y.max()) if few else peak(x, y, low, high)) or 1.0
    sides = _sides(wording)
    if few:
        marks = list(_bars(x, y, sides, span))
    else:
        summary = _summed_up(wording, x, y, top) if usual is None else _spike(wording, usual, top, span)
        marks = [*_shaded(x, y, sides), *summary]
    if not (rules or row.fixed or row.is_chance):
        at = rounded_for(row.belief.quantile(0.9), 10 * span)
        rules = [Rule("target", at, role=MarkRole.GUIDE, opacity=0.5, label="Drag to set a target")]
    across = Axis(low, high, unit=row.unit, categories=("No", "Yes") if row.is_chance else ())
    return Panel(across, Axis(0, top * 1.25, hidden=True), [*marks, *rules], readout=readout(wording.summary))


def ranked_bars(title: str, amounts: dict[str, float], write: Callable[[float], str], most: int) -> Panel:
    """One for each input, the greatest first and in full colour."""
    names = sorted(amounts, key=lambda name: -amounts[name])[:most]
    lengths = np.array([amounts[name] for name in names])
    longest = lengths[0] or 1.0
    places = np.arange(len(names), dtype=float)
    marks = [
        Bars("lead", places[:1], lengths[:1], 0.66, horizontal=True),
        Bars("rest", places[1:], lengths[1:], 0.66, horizontal=True, opacity=0.55),
        Texts("amounts", lengths + 0.015 * longest, places, [*map(write, lengths)], (0, 0.5), role=MarkRole.GUIDE),
    ]
    labels = [shortened(label_of(name), _LONGEST_NAME) for name in names]
    down = Axis(len(names) - 0.5, -0.5, categories=labels)
    return Panel(Axis(0, 1.16 * longest, hidden=True), down, marks, title)


def _remainder(wording: EstimateWording) -> str:
    shares = list(wording.outcome.importance.values())
    unseen, rest = sum(shares[_MOST_BARS:]), 1 - sum(shares)
    said = ["The shares are of its ranks, since a few extremes outweigh all else."] if wording.outcome.by_rank else []
    if unseen > _WORTH_SAYING:
        said.append(f"The other inputs make up {unseen:.0%}.")
    if rest > 2 * _WORTH_SAYING:
        said.append(f"The last {rest:.0%} comes from inputs acting together.")
    elif rest < -2 * _WORTH_SAYING:
        said.append("The shares overlap, so they add up to over 100%.")
    return " ".join(said)


def outcome_page(wording: EstimateWording, recipe: Recipe, dependence: str, picks: Picks) -> Page:
    belief = _belief_panel(wording, picks)
    description = f"How likely each value of {spoken(wording.row)} is."
    drags = target_drags(wording, recipe)
    magnified = ""
    if wording.usual is not None and not few_values(wording.row):
        magnified = f"The curve is magnified: it is only the other {chance(wording.p_otherwise)}."
    if len(wording.outcome.doubts) < 2 or wording.row.fixed:
        return Page(Figure([belief], description), caption=magnified, drags=drags)
    title = f"What matters most: each input’s share of the doubt about {spoken(wording.row)}"
    bars = ranked_bars(title, wording.outcome.importance, lambda share: f"{share:.0%}", _MOST_BARS)
    heights = 11, 1.8 + len(bars.y.categories)
    figure = Figure(
        [belief, bars], f"{description} Below, each input’s share of the doubt.", heights=heights, aligned=False
    )
    return Page(figure, caption=f"{magnified} {dependence} {_remainder(wording)}".strip(), drags=drags)
