"""The Effects and Groups tabs of a regression."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.analyses.regression.sentences import typical_outcome
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.predictors import Term
from engine.bases.sampled.base import central
from engine.contract.finding import Page, Picks
from engine.figures.figure import Figure
from engine.figures.sheet import Heading, LazyRows, Sheet
from engine.views.density import density_panel
from engine.views.forest import MOST_ROWS, Forest, ForestRow
from engine.views.paging import one_of, page_of
from engine.wording.chances import shortened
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
        Heading(groups.column.title, numeric=False),
        Heading("Rows", keys=counts.astype(float)),
        Heading(measure),
    )
    sheet = Sheet(headings, LazyRows(len(names), lambda at: (names[at], f"{counts[at]:,}", row(at).numbers)))
    panel = replace(forest, label=measure).overview(names, ends[:, order], row)
    unnamed = replace(panel, y=replace(panel.y, hidden=True))  # the table beside it has the names
    return Page(Figure([unnamed], caption), sheet, caption, controls, beside=True)


def effects_page(fitted: Fitted, picks: Picks) -> Page:
    design = fitted.design
    level = PERCENT.exact(fitted.interval)
    if not design.terms:
        caption = "Choose predictors to see what the outcome goes with."
        typical = typical_outcome(fitted)
        return Page(Figure([density_panel(typical, typical.quantity.label)], caption), caption=caption)
    ratio = design.outcome.family.link.ratio
    name = shortened(design.outcome.success or design.outcome.column.title, 40)
    caption = f"The effect of each change, with its central {level} interval. A hollow dot may be no effect at all."
    if any(len(term.factors) > 1 for term in design.terms):
        caption += " A pair shows how much one's effect changes with the other."
    label = f"{capitalised(ratio)} of {name}" if ratio else f"Difference in {name}"
    rows = [ForestRow.of(fitted.change(term)) for term in _in_order(fitted)]
    return Forest(label, null=1 if ratio else 0).page(rows, caption, picks)


def _in_order(fitted: Fitted) -> Sequence[Term]:
    """As they were chosen, with each column's labels in their own order.

    If they need several pages, a column with many labels must not push the others off.
    """
    sources = list(dict.fromkeys(term.source for term in fitted.design.terms))

    def place(term: Term) -> list[int]:
        levels = (each.predictor.shown.index(each.level) for each in term.factors if each.level)
        return [sources.index(term.source), *levels]

    terms = sorted(fitted.design.terms, key=place)
    if len(terms) <= MOST_ROWS:
        return terms
    sizes = Counter(term.source for term in terms)
    return sorted(terms, key=lambda term: sizes[term.source])
