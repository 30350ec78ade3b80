"""The Groups tab: how each group differs from the average one."""

from dataclasses import replace

import numpy as np

from engine.bases.glm.fitted import DRAWS, Fitted
from engine.bases.sampled.base import central
from engine.beliefs.sampled import Sampled
from engine.contract.finding import Page, Pick, Picks, Quantity
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Points, Role, Rule, Segments, Values
from engine.figures.sheet import Heading, LazyRows, Sheet
from engine.views.forest import MOST_ROWS, forest_panel
from engine.views.summary import Central, in_brackets
from engine.wording.chances import shortened
from engine.wording.nouns import capitalised
from engine.wording.numbers import PERCENT

_LEVEL = "Level"


def groups_page(fitted: Fitted, picks: Picks) -> Page:
    groups, link = fitted.design.groups, fitted.design.outcome.family.link
    assert groups is not None
    kinds = {_LEVEL: None} | {f"Slope of {factor.name}": factor for factor in groups.varying}
    kind = picks["kind"] if picks.get("kind") in kinds else _LEVEL
    factor, names, run = kinds[kind], groups.labels.names, fitted.run
    every = 1 + run.divergent.size // (2 * DRAWS + 1)
    draws = np.array([run.draws(f"{groups.family(factor)}[{name}]")[:, ::every].ravel() for name in names])
    if factor is not None:
        draws = (draws + run.draws(f"slope[{factor.name}]")[:, ::every].ravel()) * factor.predictor.step
    draws, null = (np.exp(draws.clip(-300, 300)), 1) if link.ratio else (draws, 0)
    label = capitalised(link.ratio or "difference") + (f", {factor.words}" if factor else " against the average group")
    order = np.argsort(-np.median(draws, axis=1), kind="stable")
    ranked = [Central(Quantity(shortened(names[at], 30), Sampled(draws[at])), fitted.interval) for at in order]
    caption = (
        f"Each group with its central {PERCENT.exact(fitted.interval)} interval. "
        "A group with few rows is drawn towards the average, since its own rows say little."
    )
    controls = [Pick("kind", "Show", kind, list(kinds))] * bool(groups.varying)
    if len(names) <= MOST_ROWS:
        return Page(Figure([forest_panel(ranked, label, null)], caption), caption=caption, controls=controls)
    counts = np.bincount(groups.labels.codes)[order]
    headings = (Heading(groups.column.name, numeric=False), Heading("Rows", keys=counts.astype(float)), Heading(label))
    rows = LazyRows(len(names), lambda at: (names[order[at]], f"{counts[at]:,}", in_brackets(ranked[at])))
    panel = _caterpillar(
        central(draws[order], fitted.interval, axis=1), ranked, capitalised(link.ratio or "difference"), null
    )
    return Page(Figure([panel], caption), Sheet(headings, rows), caption, controls)


def _caterpillar(ends: Values, ranked: list[Central], label: str, null: float) -> Panel:
    (low, middle, high), at = ends, np.arange(len(ranked), dtype=float)
    marks = [
        Segments("intervals", at, low, at, high, 1.5, opacity=0.5),
        Rule("null", null, vertical=False, role=Role.GUIDE),
        Points("groups", at, middle, 5),
    ]

    def readout(x: float, _: float) -> str:
        summary = ranked[min(max(round(x), 0), len(ranked) - 1)]
        return f"{summary.quantity.label}\n{in_brackets(summary)}"

    across = replace(Axis(-1, len(at), "Groups, from highest to lowest"), hidden=True)
    return Panel(across, Axis.around(min(low.min(), null), max(high.max(), null), label), marks, readout=readout)
