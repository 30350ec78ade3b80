"""The tabs of an effect."""

import numpy as np

from engine.analyses.effect.balance import BALANCED, Balance
from engine.analyses.effect.model import EffectProblem
from engine.bases.glm.phrases import subject
from engine.bases.glm.predictors import Predictor
from engine.contract.finding import Page, Picks
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Mark, MarkRole, Rule
from engine.views.density import belief_marks, height_axis, plot_range, readout
from engine.views.forest import MOST_ROWS, Forest, ForestRow
from engine.views.paging import page_of
from engine.views.summary import Summary
from engine.wording.chances import shortened
from engine.wording.numbers import PERCENT, WHOLE, chance, plain

_BINS = 25


def _stem(name: str, size: float) -> ForestRow:
    alike = abs(size) <= BALANCED
    stem = [(min(size, 0), max(size, 0))]
    return ForestRow(
        name, size, stem, plain(round(size, 2)), hollow=alike, role=MarkRole.PRIOR if alike else MarkRole.DATA
    )


def balance_page(balance: Balance, picks: Picks) -> Page:
    shown, controls = page_of(len(balance.differences), picks, MOST_ROWS)
    rows = [_stem(*balance.differences[at][1:]) for at in shown]
    reach = max(abs(balance.differences[0][2]), 2 * BALANCED) * 1.1
    rules = [
        Rule("lower", -BALANCED, role=MarkRole.GUIDE),
        Rule("upper", BALANCED, role=MarkRole.GUIDE),
        Rule("even", 0, role=MarkRole.FAINT),
    ]
    panel = Forest("Treated less untreated, in standard deviations", references=rules).panel(rows, held=[-reach, reach])
    caption = (
        "How the treated differed from the rest. Between the dotted lines, they are much alike. The further a "
        "column lies outside them, the more the answer relies on adjusting for it."
    )
    return Page(Figure([panel], caption), caption=caption, controls=controls)


def overlap_page(balance: Balance, treatment: Predictor, _: Picks) -> Page:
    scores = balance.propensities
    top = min(1.0, float(scores.max()) * 1.2)
    edges = np.linspace(0, top, _BINS + 1)
    middles = (edges[1:] + edges[:-1]) / 2
    limits = [Rule(f"limit {k}", at, role=MarkRole.GUIDE) for k, at in enumerate(balance.overlap_limits) if at < top]
    panels = []
    for level, name, side in ((1, "Treated", balance.treated), (0, "Untreated", ~balance.treated)):
        counts = np.histogram(scores[side], edges)[0].astype(float)
        marks: list[Mark] = [
            Bars("rows", middles, counts, 0.92 * top / _BINS, role=MarkRole.SERIES, series=treatment.colour(level)),
            *limits,
        ]
        label = "" if level else "Chance of being treated, going by the other columns"
        panels.append(Panel(Axis(0, top, label, PERCENT), Axis(0, counts.max() * 1.1, "Rows", WHOLE), marks, name))
    outside = f"{chance(balance.unmatched, certain=True)} of the rows lie" if balance.unmatched else "No row lies"
    caption = (
        f"Both sides should cover the same range (of the propensity score). {outside} outside the dotted lines, "
        "where there are hardly any to compare with."
    )
    return Page(Figure(panels, caption), caption=caption)


def effect_page(problem: EffectProblem, effect: Summary, _: Picks) -> Page:
    raw, (low, high) = problem.balance.raw_difference, plot_range([effect.quantity.belief])
    design = problem.design
    outcome = subject(design).words if design.family.yes_no else shortened(design.outcome.column.title, 40)
    label = f"Difference in {outcome}"
    across = Axis.around(min(low, raw, 0), max(high, raw, 0), label, effect.quantity.unit, margin=0.08)
    marks = belief_marks(effect, across.low, across.high, effect.quantity.label)
    marks.append(Rule("none", 0, role=MarkRole.GUIDE, label="No effect"))
    marks.append(Rule("raw", raw, role=MarkRole.DATA, label=f"Raw difference: {effect.roughly(raw)}"))
    caption = "The belief about the average effect, beside the plain difference between treated and untreated rows."
    panel = Panel(across, height_axis(marks, across.low, across.high), marks, readout=readout(effect))
    return Page(Figure([panel], caption), caption=caption)
