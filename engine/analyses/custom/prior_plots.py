"""A small picture of each unknown's prior, for the editor."""

import numpy as np

from engine.analyses.custom.stated import stated_prior
from engine.beliefs.belief import Belief
from engine.beliefs.sampled import Sampled
from engine.errors import InputError
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Bars, Curve, Mark, MarkRole, Texts, Values
from engine.model.graph import Node, evaluate
from engine.model.model import Model
from engine.views.density import height_axis, plot_range
from engine.wording.numbers import PLAIN, WHOLE

_MOST = 24
_MOST_IN_PAIRS = 12  # more stand three abreast, with less room for names and ticks
_DRAWS = 3000
_MOST_VALUES = 200_000  # drawn for one unknown, over all its labels


def _simulated(model: Model) -> dict[Node, Values]:
    """Draws of each unknown that does not rest on a flat prior."""
    from engine.model.drawing import draw_unknowns  # not needed for the first plot

    count = min(_DRAWS, max(_MOST_VALUES // max(unknown.node.size for unknown in model.latents), 50))
    drawn = [unknown for unknown in model.latents if not unknown.forecast]
    unforeseen = {each.node: np.full((count, each.node.size), np.nan) for each in model.latents if each.forecast}
    return draw_unknowns(drawn, unforeseen, (count,), np.random.default_rng(0))


def _panel(name: str, prior: Belief) -> Panel:
    low, high = plot_range([prior], 0.004)
    x, y = prior.curve(low, high)
    marks: list[Mark]
    if prior.discrete:
        marks = [Bars("prior", x, y, 0.8 * float(np.diff(x).max(initial=1)), role=MarkRole.PRIOR)]
    else:
        marks = [Band("area", x, 0 * y, y, role=MarkRole.PRIOR), Curve("prior", x, y, thin=True, role=MarkRole.PRIOR)]
    return Panel(Axis(low, high, unit=WHOLE if prior.discrete else PLAIN), height_axis(marks, low, high), marks, name)


def _blank(name: str) -> Panel:
    note = Texts("note", np.array([0.5]), np.array([0.5]), ["no limits"], role=MarkRole.PRIOR)
    return Panel(Axis(0, 1, hidden=True), Axis(0, 1, hidden=True), [note], name)


def prior_plots(model: Model) -> Figure:
    """A prior that depends on other unknowns is averaged over their priors, and over its own labels."""
    panels = []
    simulated: dict[Node, Values] = {}
    reported = {quantity.name: quantity for quantity in model.reported}
    unknowns = [each for each in model.latents if (each.serves or each.name) not in model.observed]
    for unknown in sorted(unknowns, key=lambda unknown: unknown.line)[:_MOST]:
        shown = reported[unknown.serves or unknown.name]
        try:
            if unknown.serves or (prior := stated_prior(unknown)) is None:
                simulated = simulated or _simulated(model)
                draws = evaluate([shown.node], simulated)[0].ravel()
                draws = draws[np.isfinite(draws)]
                prior = Sampled(draws[:: len(draws) // 50_000 + 1], shown.node.whole, shown.node.range)
            panels.append(_panel(shown.name, prior) if unknown.distribution.proper else _blank(shown.name))
        except InputError:  # it rests on a flat prior, so none of its draws is a number
            panels.append(_blank(shown.name))
    return Figure(panels, "The prior of each unknown.", (1,) * (2 if len(panels) <= _MOST_IN_PAIRS else 3))
