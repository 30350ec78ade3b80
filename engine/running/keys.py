"""What a fit and a result depend on. A key holds the keys of all that it rests on."""

import hashlib
from collections.abc import Hashable

from engine.contract.links import links_of
from engine.contract.recipe import Recipe
from engine.contract.roles import hashable
from engine.running.catalogue import analysis_named

_Known = dict[int, str]  # result keys, by the identity of their recipe


def fit_key(recipe: Recipe) -> Hashable:
    """Recipes with the same key share one fit."""
    return _fit_key(recipe, {})


def result_key(recipe: Recipe) -> str:
    """Recipes with the same key have the same beliefs."""
    return _result_key(recipe, {})


def _fit_key(recipe: Recipe, known: _Known) -> Hashable:
    analysis = analysis_named(recipe.analysis)
    presenting = {setting.key for setting in analysis.all_settings if not setting.refits}
    options = {key: value for key, value in recipe.options.items() if key not in presenting}
    # The name seeds the draws of the inputs, and the words are their units.
    inputs = [dict(recipe.inputs), recipe.name, dict(recipe.words)] if analysis.fits_inputs else []
    table = recipe.table if recipe.data is None else recipe.data
    data = None if table is None else (table.key, recipe.select)
    stated = hashable([dict(recipe.columns), dict(recipe.priors), options, inputs])
    return (
        recipe.analysis,
        data,
        stated,
        analysis.fit_depends_on(recipe),
        _source_keys(recipe, analysis.fits_inputs, known),
    )


def _source_keys(recipe: Recipe, with_inputs: bool, known: _Known) -> tuple[Hashable, ...]:
    """A source's name seeds its draws, which a prior does not use."""
    keys = []
    for field, link in links_of(recipe).items() if recipe.sources else ():
        source = recipe.sources.get(link.source)
        if link.live and source is not None and (with_inputs or not field.startswith("inputs.")):
            keys.append((_result_key(source, known), "" if field.startswith("priors.") else source.name))
    return tuple(keys)


def _result_key(recipe: Recipe, known: _Known) -> str:
    """A digest, so that its size does not grow with the number of paths through the links."""
    if id(recipe) not in known:
        whole = repr((_fit_key(recipe, known), hashable(dict(recipe.options))))
        known[id(recipe)] = hashlib.sha256(whole.encode("utf-8", "replace")).hexdigest()
    return known[id(recipe)]
