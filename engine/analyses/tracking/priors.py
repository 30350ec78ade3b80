"""The Priors tab of tracking, with handles to drag, and the test of a stated starting level."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.analyses.tracking.fit import TrackingProblem
from engine.analyses.tracking.inputs import prior_inputs
from engine.analyses.tracking.outlook import Outlook
from engine.bases.series.fitting import fitted
from engine.beliefs.belief import Belief
from engine.checks import conflict
from engine.contract.finding import Drags, Page
from engine.contract.posterior import Quantity
from engine.contract.prior_tests import PriorTest, to_default
from engine.contract.recipe import Recipe
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Handle, Mark, MarkRole, Rule
from engine.inputs.prior_forms import SURE
from engine.inputs.priors import PriorInput
from engine.views.density import HEADROOM, plot_range
from engine.wording.numbers import rounded_for

_ONE_SD = 0.683


def prior_tests(problem: TrackingProblem, start: Quantity) -> list[PriorTest]:
    """Against a fit without that prior. The fit with it could explain a wrong one away by an early step."""
    if (prior := problem.priors.get("start")) is None:
        return []
    level = fitted(problem.fitted.series, problem.fitted.stated._replace(start=None)).model.level
    low, high = (float(ends[0]) for ends in level.interval(_ONE_SD))
    surprise = conflict.from_estimate(prior, float(level.middle[0]), (high - low) / 2)
    return [PriorTest(start.label, prior, surprise, to_default("start"), start.unit)]


def _shape(key: str, belief: Belief, x: Axis, role: MarkRole, label: str) -> Curve:
    """Scaled to a height of 1, so that a wide prior shows beside a narrow posterior."""
    across, density = belief.curve(x.low, x.high)
    return Curve(
        key, across, density / (np.max(density, initial=0, where=np.isfinite(density)) or 1), role=role, label=label
    )


def _panel(
    recipe: Recipe, given: PriorInput, title: str, after: Belief | float, offered: tuple[float, float], drags: Drags
) -> Panel:
    """With no prior, the handles stand at the `offered` range, and dragging one states it."""
    prior = given.read(recipe)
    stated = prior.proper and given.key in recipe.priors
    low, high = (rounded_for(end, offered[1] - offered[0]) for end in offered)
    parts = given.restated(recipe, prior) if stated else {"sure": SURE, "low": low, "high": high}
    reach = [parts["low"], parts["high"], *(plot_range([after]) if isinstance(after, Belief) else [after])]
    x = Axis.around(min(reach), max(reach), unit=given.scale.unit, margin=0.3)
    x = replace(x, low=max(x.low, given.scale.support[0]), high=min(x.high, given.scale.support[1]))
    if isinstance(after, Belief):
        marks: list[Mark] = [_shape("posterior", after, x, MarkRole.POSTERIOR, "After the data")]
    else:
        marks = [Rule("posterior", after, label="After the data")]
    curve = _shape("prior", prior, x, MarkRole.PRIOR, "Your prior") if stated else None
    marks += [curve] if curve else []
    for end in () if given.is_linked(recipe) else ("low", "high"):
        key = f"{given.key} {end}"
        drags[key] = partial(given.with_end, recipe, parts, end)
        height = float(np.interp(parts[end], curve.x, curve.y)) if curve else 0.0
        marks.append(Handle(key, parts[end], height, role=MarkRole.PRIOR))
    return Panel(x, Axis(0, HEADROOM, hidden=True), marks, title)


def priors_page(outlook: Outlook, start: Quantity) -> Page:
    recipe, series = outlook.recipe, outlook.series
    level, move = prior_inputs(recipe)
    low, high = start.belief.eti(0.99)
    least, most = level.scale.support
    around = max(2 * low - high, (least + low) / 2), min(2 * high - low, (most + high) / 2)
    speed = outlook.story.fitted.model.speed
    usual = max(speed, (high - low) / 50)
    drags: Drags = {}
    panels = [
        _panel(recipe, level, f"Level {series.calendar.at(series.times[0])}", start.belief, around, drags),
        _panel(
            recipe, move, f"Its typical move in one {series.calendar.period.one}", speed, (usual / 3, 3 * usual), drags
        ),
    ]
    figure = Figure(panels, "The starting level and how fast the level moves, before and after the data.", (1, 1))
    caption = "A level that moves faster follows the latest rows more closely, and gives a wider forecast."
    return Page(figure, caption=caption, drags=drags, hint="Drag a handle to state the range that you find likely.")
