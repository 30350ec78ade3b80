"""The tabs of Earlier studies: the forest plot, leaving one out, and the funnel plot."""

from functools import partial
from typing import Any

import numpy as np
from scipy import special

from engine.analyses.studies.fit import effect_key
from engine.analyses.studies.kinds import StudyKind
from engine.analyses.studies.priors import prior_inputs
from engine.analyses.studies.sentences import Synthesis
from engine.beliefs.arrays import Array
from engine.beliefs.belief import Belief
from engine.contract.finding import HELD_RANGE, Page, Picks
from engine.estimators.funnel import funnel_asymmetry
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Curve, Handle, Mark, MarkRole, Points, Rule, Segments
from engine.views.density import height_axis
from engine.views.forest import Forest, ForestRow, placed
from engine.views.paging import page_of
from engine.views.summary import Central, in_brackets
from engine.wording.chances import quoted
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import PERCENT

_ROWS = 13  # what fits beneath the key figures, with the two summaries
_RAISED = 0.3  # of a row: where a study's own result stands
_OVERHANG = 0.6  # of the width of the studies' intervals: how far anything else may widen the plot
_HANDLE = "spread"


def _study_row(found: Synthesis, study: int, own: Array) -> ForestRow:
    studies = found.studies
    name = studies.names[study]
    low, middle, high = own.tolist()
    alone = ForestRow.between(name, low, middle, high, studies.kind.unit).numbers if np.isfinite(own).all() else ""
    note = f"By itself: {'; '.join(filter(None, [studies.seen[study], alone]))}"
    summary = Central(found.posterior.marginals[effect_key(name)], found.interval)
    return ForestRow.of(summary, name)._replace(note=note)


def _drawable(kind: StudyKind[Any], values: Array) -> Array:
    """Without those that lie infinitely far off, as the ratio of an arm with no events does."""
    floor = kind.mapping.forward(np.array(-np.inf)) if kind.unbounded else -np.inf
    return values[(floor < values) & (values < np.inf)]


def _forest_scale(found: Synthesis, rows: list[ForestRow], held: Array) -> Forest:
    """A vague study, or the range for a new one after very few, runs off the plot rather than squeeze the rest."""
    kind = found.fit.kind
    ends = np.array([*(end for row in rows for end in row.region[0]), *_drawable(kind, held)])
    if kind.unbounded:
        ends = kind.mapping.back(_drawable(kind, ends))
    low, high = ends.min(), ends.max()
    limits = np.array([low, high]) + _OVERHANG * (high - low) * np.array([-1, 1])
    least, most = kind.mapping.forward(limits) if kind.unbounded else limits
    pooled = Rule("pooled", found.pooled.median, role=MarkRole.FAINT)
    null = _null_in_reach(kind.null, low, high)
    return Forest(found.axis_label, kind.unit, null, [pooled], limits=(least, most), by_ratio=kind.unbounded)


def _null_in_reach(null: float | None, low: float, high: float) -> float | None:
    """Measurements that lie far from 0 are not compared with it."""
    return None if null == 0 and min(abs(low), abs(high)) > 2 * (high - low) else null


def _spread_reach(belief: Belief, prior: Belief) -> float:
    """With room to drag the prior's handle."""
    middle, far = belief.quantile(np.array([0.5, 0.995])).tolist()
    return max(min(far, 5 * middle), 1.5 * prior.median if prior.proper else 0)


def _spread_panel(found: Synthesis, picks: Picks) -> Panel:
    prior = found.fit.problem.spread_prior
    belief = found.spread.quantity.belief
    low, high = picks.get(HELD_RANGE) or (0.0, _spread_reach(belief, prior))
    x = np.linspace(low, high, 120)
    density = belief.density(np.maximum(x, x[1] / 2))
    marks: list[Mark] = [Band("area", x, np.zeros(len(x)), density), Curve("belief", x, density)]
    if prior.proper:
        marks.append(Curve("prior", *prior.curve(low, high), role=MarkRole.PRIOR, label="Prior"))
    heights = height_axis(marks, low, high)
    if prior.proper and not prior_inputs(found.recipe)[1].is_linked(found.recipe):
        marks.append(Handle(_HANDLE, prior.median, min(prior.density(prior.median), heights.high), role=MarkRole.PRIOR))
    across = Axis(low, high, "Spread (log)" if found.fit.kind.pooled_on else "Spread", found.spread.quantity.unit)
    return Panel(across, heights, marks, readout=lambda *_: f"Spread: {in_brackets(found.spread)}")


def forest(found: Synthesis, picks: Picks) -> Page:
    studies = found.studies
    shown, controls = page_of(len(studies.names), picks, _ROWS)
    found.fit.effects.effects(shown)
    own = studies.kind.own_intervals(studies.likelihoods, found.interval)[:, shown]
    rows = [_study_row(found, study, ends) for study, ends in zip(shown, own.T, strict=True)]
    scale = _forest_scale(found, rows, own[1])
    rows.append(ForestRow.of(found.pooled, "All together", MarkRole.SERIES, 1))
    rows.append(ForestRow.of(found.new, role=MarkRole.SERIES, series=2))
    held = _drawable(studies.kind, own).tolist()
    across = scale.panel(rows, held=held).x
    known = ~np.isnan(own[1])
    low, middle, high = placed(own[:, known], across).clip(across.low, across.high)
    level = np.flatnonzero(known).astype(float) - _RAISED
    alone: list[Mark] = [
        Segments("own intervals", low, level, high, level, 1, role=MarkRole.PRIOR),
        Points("own estimates", middle, level, 5, role=MarkRole.PRIOR),
    ]
    caption = f"Grey: each {found.noun.one} by itself. Bolder, below it: given the others."
    panels = [scale.panel(rows, alone, held), _spread_panel(found, picks)]
    drag = partial(prior_inputs(found.recipe)[1].with_median, found.recipe, found.fit.problem.spread_prior)
    hint = "Drag the prior’s handle to see its effect."
    movable = any(isinstance(mark, Handle) for mark in panels[1].marks)
    figure = Figure(panels, caption, widths=(4, 1))
    return Page(figure, None, caption, controls, {_HANDLE: drag} if movable else {}, hint if movable else "")


def _side(row: ForestRow, null: float | None) -> int:
    low, high = row.region[0]
    return 0 if null is None else (low > null) - (high < null)


def leave_one_out(found: Synthesis, picks: Picks) -> Page:
    studies = found.studies
    kind = studies.kind
    if len(studies.names) < 3:
        return Page(caption=f"This needs at least three {found.noun.many}, so that two are left each time.")
    shown, controls = page_of(len(studies.names), picks, _ROWS)
    whole = ForestRow.of(found.pooled, "All together", MarkRole.SERIES, 1)
    rows = {}
    for study in shown:
        if (rest := found.fit.without(study)) is not None:
            name = studies.names[study]
            summary = Central(found.pooled.quantity._replace(belief=rest.pooled), found.interval)
            rows[name] = ForestRow.of(summary, f"Without {name}")
    null = _null_in_reach(kind.null, *whole.region[0])
    caption = f"The average {kind.noun}, with each {found.noun.one} left out in turn."
    if rows:
        furthest = max(rows, key=lambda name: abs(rows[name].estimate - whole.estimate))
        among = "Of these, leaving" if controls else "Leaving"
        caption += f" {among} out {quoted(furthest)} moves it most, to {found.pooled.write(rows[furthest].estimate)}."
    if deciding := [quoted(name) for name, row in rows.items() if _side(row, null) != _side(whole, null)]:
        caption += f" Whether it is clear of {kind.unit.exact(null or 0)} turns on {listed(deciding, 3)}."
    pooled = Rule("pooled", whole.estimate, role=MarkRole.FAINT)
    scale = Forest(f"Average {kind.noun}", kind.unit, null, [pooled], by_ratio=kind.unbounded)
    return Page(Figure([scale.panel([*rows.values(), whole])], caption), None, caption, controls)


def funnel(found: Synthesis, _: Picks) -> Page:
    studies = found.studies
    kind = studies.kind
    own = studies.likelihoods
    middle = found.fit.effects.mean.median
    errors = np.linspace(0, 1.1 * own.errors.max(), 40)
    reach = special.ndtri((1 + found.interval) / 2) * np.hypot(errors, found.fit.effects.spread.median)
    marks: list[Mark] = [
        Rule("pooled", middle, role=MarkRole.FAINT),
        Curve("left", middle - reach, errors, role=MarkRole.GUIDE),
        Curve("right", middle + reach, errors, role=MarkRole.GUIDE),
        Points("studies", own.estimates, own.errors, 8),
    ]
    unit = found.spread.quantity.unit
    ends = np.append(own.estimates, [middle - reach[-1], middle + reach[-1]])
    across = Axis.around(ends.min(), ends.max(), capitalised(kind.pooled_on or kind.noun), unit)
    down = Axis(errors[-1], 0, "Standard error", unit)

    def read(x: float, y: float) -> str:
        study = int(np.hypot((own.estimates - x) / np.ptp(ends), (own.errors - y) / errors[-1]).argmin())
        error = float(own.errors[study])
        numbers = f"{unit.estimate(float(own.estimates[study]), error)} ± {unit.estimate(error, error)}"
        return f"{studies.names[study]}\n{studies.seen[study] or numbers}"

    caption = (
        f"Each {found.noun.one} by itself, with the most precise at the top. About {PERCENT.exact(found.interval)} "
        f"should lie between the lines. {lopsided(found) or 'A gap in one lower corner would hint at missing results.'}"
    )
    return Page(Figure([Panel(across, down, marks, readout=read)], caption), caption=caption)


def lopsided(found: Synthesis) -> str:
    """A sentence, if the less precise studies lean to one side."""
    own = found.studies.likelihoods
    side = funnel_asymmetry(own.estimates, own.errors) if own.errors_are_given else 0
    if not side:
        return ""
    return (
        f"The less precise {found.noun.many} found {'higher' if side > 0 else 'lower'} results. If unwelcome ones went "
        f"unreported, the average is too {'high' if side > 0 else 'low'}."
    )
