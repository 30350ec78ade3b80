"""The two ways onward that all analyses share: carrying the posterior on, and opening the model."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from engine.contract.finding import Finding, Offer
from engine.contract.links import linked_to
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL, SAMPLING, LabelsSetting
from engine.running.catalogue import analysis_named

AS_PRIOR = "Use this posterior as the prior"
AS_MODEL = "Open as model"
_QUICKLY_COPIED = 20_000  # rows


def shared_offers(recipe: Recipe, problem: Any, result: Any, finding: Finding) -> list[Offer]:
    offers = []
    if as_prior := finding.as_prior:
        offers.append(Offer(AS_PRIOR, lambda: as_prior(_continued(recipe))))
    if analysis_named(recipe.analysis).has_model(problem) and finding.posterior.marginals:
        opened = partial(_as_model, recipe, problem, result, finding)
        offers.append(Offer(AS_MODEL, opened, slow=finding.rows_used > _QUICKLY_COPIED))
    return offers


def _renamed(recipe: Recipe, ending: str) -> str:
    return f"{recipe.name or analysis_named(recipe.analysis).title}, {ending}"


def _continued(recipe: Recipe) -> Recipe:
    """The same question, words and actions, with no priors, no data, and no option that names labels in the data."""
    labels = {setting.key for setting in analysis_named(recipe.analysis).settings if isinstance(setting, LabelsSetting)}
    options = {key: value for key, value in recipe.options.items() if key not in labels}
    name = _renamed(recipe, "continued")
    continued = Recipe(recipe.analysis, name, options=options, words=recipe.words, actions=recipe.actions)
    return _with_figures(continued, recipe)


def _with_figures(onward: Recipe, recipe: Recipe) -> Recipe:
    """With the inputs that the payoffs use, and the analyses that those are linked to."""
    if analysis_named(recipe.analysis).fits_inputs:
        return onward
    onward = replace(onward, inputs=recipe.inputs, sources=recipe.sources)
    return replace(onward, sources=linked_to(onward))


def _as_model(recipe: Recipe, problem: Any, result: Any, finding: Finding) -> Recipe:
    """With the same actions, interval and sampler. It shares the recipe's table if the model reads that as it is."""
    written = analysis_named(recipe.analysis).as_model(problem, result)
    assert written is not None
    text, table = written
    kept = {setting.key for setting in (INTERVAL, *SAMPLING)}
    options = {key: value for key, value in recipe.options.items() if key in kept}
    options["model"] = "\n".join([text.rstrip(), *finding.prediction_lines(), ""])
    opened = Recipe("custom", _renamed(recipe, "as a model"), options=options, actions=_actions(recipe, finding))
    opened = _with_figures(opened, recipe)
    if table is None:
        return opened
    if recipe.data is not None and table.id == recipe.data.id:
        return replace(opened, data=recipe.data, select=recipe.select)
    return replace(opened, data=replace(table, id=opened.id, name=table.name or _renamed(recipe, "rows used")))


def _actions(recipe: Recipe, finding: Finding) -> dict[str, Any]:
    """A simple payoff that names no quantity is about the first, and the model may start with another."""
    first = next(iter(finding.posterior.keys), "")
    return {
        name: {"per": first, **payoff} if isinstance(payoff, Mapping) and "gain" in payoff else payoff
        for name, payoff in recipe.actions.items()
    }
