"""The Effects and Groups tabs of a regression."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.analyses.regression.links import PredictorEffect
from engine.analyses.regression.sentences import typical_outcome
from engine.bases.glm.averages import PredictorChange
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.phrases import difference_name
from engine.bases.glm.predictors import Predictor, Term
from engine.beliefs.arrays import central
from engine.contract.finding import Page, Picks
from engine.figures.figure import Figure
from engine.figures.marks import MarkRole
from engine.figures.sheet import Heading, RowLook
from engine.views.density import density_panel
from engine.views.forest import FEW_ROWS, Forest, ForestRow
from engine.views.paging import one_of
from engine.wording.chances import shortened
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import PERCENT

_LEVEL = "Level"
_DIFFERENCES = "Differences"
_FIRST_OF_MANY = 3  # labels of one column


def groups_page(fitted: Fitted, picks: Picks) -> Page:
    named = {each.name: each for each in fitted.design.groups if each.origin != "date"}
    which = one_of("groups", "Groups of", list(named), picks)
    groups = named[which.value]
    ratio = fitted.design.family.link.ratio
    kinds = {_LEVEL: None} | {f"Slope of {factor.name}": factor for factor in groups.varying}
    kind = one_of("kind", "Quantity", list(kinds), picks)
    factor = kinds[kind.value]
    ends = central(fitted.group_effects(groups, factor), fitted.interval, axis=1)
    order = np.argsort(-ends[1], kind="stable")
    names = [groups.labels.names[at] for at in order]

    def row(place: int) -> ForestRow:
        return ForestRow.between(names[place], *ends[:, order[place]].tolist())

    measure = capitalised(ratio or "difference")
    label = f"{measure}, {factor.words}" if factor else f"{measure} against the average {shortened(groups.name, 20)}"
    forest = Forest(label, null=1 if ratio else 0)
    caption = (
        f"Each group has its central {PERCENT.exact(fitted.interval)} interval, and one with few rows is drawn towards "
        "the average. A hollow dot may be no difference."
    )
    counts = groups.counts[order]
    if len(names) <= FEW_ROWS:
        page = forest.whole_page([*map(row, range(len(names)))], caption, groups.column.title)
    else:
        sizes = {Heading("Rows"): lambda at: f"{counts[at]:,.0f}"}
        page = forest.listing(names, ends[:, order], row, caption, groups.column.title, sizes)
    return replace(page, controls=[pick for pick in (which, kind) if len(pick.choices) > 1])


def by_size(fitted: Fitted) -> list[PredictorChange]:
    """The average effects, each followed by those at the labels of its partners.

    In a long list, a column with many labels must not push the others out of sight.
    """
    changes = fitted.problem.changes
    averages = [change for change in changes if change.stratum is None]
    averages.sort(key=lambda change: -abs(fitted.differences(change).mean()))
    seen = Counter[Predictor]()
    leading: list[PredictorChange] = []
    spare: list[PredictorChange] = []
    for average in averages:
        seen[predictor := average.factor.predictor] += 1
        many = len(predictor.factors) > FEW_ROWS and seen[predictor] > _FIRST_OF_MANY
        (spare if many else leading).append(average)
    return [each for average in (*leading, *spare) for each in changes if each.factor == average.factor]


def _difference_row(fitted: Fitted, change: PredictorChange, clear: bool) -> ForestRow:
    summary = fitted.summary(change.factor.words, fitted.differences(change))
    if change.stratum:
        return ForestRow.of(summary, f"… where {change.stratum.words}", MarkRole.DATA)
    curved = fitted.design.is_curved(change.factor.predictor)
    row = ForestRow.of(summary, f"{change.factor.words} (curved)" if curved else "")
    note = "The average of a slope that changes. See Fitted curve." if curved else ""
    return row._replace(hollow=not clear, note=note)


def _ratio_rows(fitted: Fitted, clear: set[str]) -> list[ForestRow]:
    def row(term: Term) -> ForestRow:
        ratios = fitted.as_ratios(fitted.run.draws(term.slope) * term.step)
        return ForestRow.of(fitted.summary(term.words, ratios))._replace(hollow=term.source not in clear)

    return sorted(map(row, fitted.design.terms), key=lambda each: -abs(np.log(each.estimate)))


def _ratio_caption(fitted: Fitted) -> str:
    design = fitted.design
    partners = dict.fromkeys(f.predictor for term in design.terms if len(term.factors) > 1 for f in term.factors)
    places = [f"{shortened(each.title, 20)} is {each.choices[0] if each.choices else 'average'}" for each in partners]
    caption = f" A pair multiplies the ratios of its two parts, which hold where {listed(places)}." if places else ""
    if design.splines:
        caption += " That of a curve is of the nearest straight line."
    return caption + (" They leave out any change in the chance of a zero." if design.family.zeros else "")


def effects_page(fitted: Fitted, links: Sequence[PredictorEffect], picks: Picks) -> Page:
    design = fitted.design
    if not design.terms:
        caption = "Choose predictors to see what the outcome goes with."
        typical = typical_outcome(fitted)
        return Page(Figure([density_panel(typical, typical.quantity.label)], caption), caption=caption)
    clear = {link.source for link in links if link.clear}
    ratio = design.family.link.ratio
    scale = one_of("scale", "Show as", [_DIFFERENCES, f"{capitalised(ratio)}s"][: 1 + bool(ratio)], picks)
    level = PERCENT.exact(fitted.interval)
    caption = f"The largest come first, with central {level} intervals. A hollow dot could be chance."
    if scale.value == _DIFFERENCES:
        changes = by_size(fitted)
        rows = [_difference_row(fitted, each, each.factor.predictor.name in clear) for each in changes]
        page = Forest(difference_name(design), null=0).whole_page(rows, caption, "Change")
        if page.sheet and any(change.stratum for change in changes):
            page = replace(page, sheet=replace(page.sheet, looks=[RowLook(leads=not each.stratum) for each in changes]))
    else:
        label = f"{capitalised(ratio)} of {shortened(design.outcome.success or design.outcome.column.title, 40)}"
        page = Forest(label, null=1).whole_page(_ratio_rows(fitted, clear), caption + _ratio_caption(fitted), "Change")
    return replace(page, controls=[scale]) if ratio else page
