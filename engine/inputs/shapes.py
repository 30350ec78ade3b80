"""The families that suit a prior, each with a picture and a line on when to use it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.figures.marks import Values
from engine.inputs.priors import PriorInput

_USES = {
    "Beta": "For a share or a chance. It acts like observations that you have already seen.",
    "Gamma": "For an amount above 0. On a rate, it acts like events that you have already seen.",
    "InverseGamma": "For an amount that could be far larger. On a wait, it acts like events already seen.",
    "LogNormal": "When you think in factors: half is as likely as double.",
    "Normal": "When too high and too low are equally likely, and big surprises are not.",
    "StudentT": "Like Normal, but it gives way if the data disagree.",
    "Cauchy": "When your range could be far off. It gives way most readily.",
    "Laplace": "When you favour one value sharply, yet allow others.",
    "Uniform": "When all values in a range are alike, and those well outside it are impossible.",
}
_SHARES = ("Beta", "LogNormal", "Normal", "StudentT", "Uniform")
_AMOUNTS = ("Gamma", "LogNormal", "InverseGamma", "Normal", "StudentT", "Uniform")
_LEVELS = ("Normal", "StudentT", "Cauchy", "Laplace", "Uniform")


class PriorShape(NamedTuple):
    """`x` and `y` are its curve, and `recipe` is the result of choosing it."""

    family: str
    use: str
    x: Values
    y: Values
    recipe: Recipe


def shapes(given: PriorInput, recipe: Recipe, parts: Mapping[str, Any]) -> list[PriorShape]:
    """Each family fitted to the range in `parts`. One that cannot be is pictured on a typical range."""
    least, most = given.scale.support
    families = _SHARES if most == 1 else _AMOUNTS if least == 0 else _LEVELS
    found = []
    for family in sorted(families, key=lambda name: name != given.scale.family):
        chosen = given.write(recipe, "range", {**parts, "family": None if family == given.scale.family else family})
        typical = given.write(recipe, "range", {"low": 0.1, "high": 0.5, "sure": 0.9, "family": family})
        try:
            prior = given.read(chosen)
        except InputError:
            prior = given.read(typical)
        low, high = prior.eti(0.9)
        room = (high - low) * 0.6
        found.append(
            PriorShape(family, _USES[family], *prior.curve(max(low - room, least), min(high + room, most)), chosen)
        )
    return found
