"""The Groups tab: how each group differs from the average one."""

from dataclasses import replace

import numpy as np

from engine.bases.glm.fitted import Fitted
from engine.bases.sampled.base import central
from engine.contract.finding import Page, Picks
from engine.figures.figure import Figure
from engine.figures.sheet import Heading, LazyRows, Sheet
from engine.views.forest import MOST_ROWS, Forest, ForestRow
from engine.views.paging import one_of, page_of
from engine.wording.nouns import capitalised
from engine.wording.numbers import PERCENT

_LEVEL = "Level"


def groups_page(fitted: Fitted, picks: Picks) -> Page:
    groups = fitted.design.groups
    assert groups is not None
    ratio = fitted.design.outcome.family.link.ratio
    kinds = {_LEVEL: None} | {f"Slope of {factor.name}": factor for factor in groups.varying}
    kind = one_of("kind", "Quantity", list(kinds), picks)
    factor = kinds[kind.value]
    ends = central(fitted.group_effects(factor), fitted.interval, axis=1)
    order = np.argsort(-ends[1], kind="stable")
    names = [groups.labels.names[at] for at in order]

    def row(place: int) -> ForestRow:
        return ForestRow.between(names[place], *ends[:, order[place]].tolist())

    measure = capitalised(ratio or "difference")
    label = f"{measure}, {factor.words}" if factor else f"{measure} against the average group"
    forest = Forest(label, null=1 if ratio else 0)
    caption = (
        f"Each group with its central {PERCENT.exact(fitted.interval)} interval. "
        "A group with few rows is drawn towards the average, since its own rows say little."
    )
    shown, pages = page_of(len(names), picks, MOST_ROWS, with_all=True)
    controls = [kind, *pages] if groups.varying else pages
    if len(shown) <= MOST_ROWS:
        caption += " A hollow dot may be no difference at all."
        return Page(Figure([forest.panel([*map(row, shown)])], caption), None, caption, controls)
    counts = np.bincount(groups.labels.codes)[order]
    headings = (
        Heading(groups.column.name, numeric=False),
        Heading("Rows", keys=counts.astype(float)),
        Heading(measure),
    )
    sheet = Sheet(headings, LazyRows(len(names), lambda at: (names[at], f"{counts[at]:,}", row(at).numbers)))
    panel = replace(forest, label=measure).overview(names, ends[:, order], row)
    unnamed = replace(panel, y=replace(panel.y, hidden=True))  # the table beside it has the names
    return Page(Figure([unnamed], caption), sheet, caption, controls, beside=True)
