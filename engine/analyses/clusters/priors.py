"""The priors on the clusters' centres, spreads and shares."""

import math

from engine.bases.sampled.priors import Slot, positive
from engine.beliefs.distribution import Distribution, Family, number_text
from engine.beliefs.truncated import Truncated
from engine.contract.recipe import Recipe
from engine.errors import InputError, blaming
from engine.inputs.scaled import rescaled

CENTER = Slot("center", "Centre of each cluster", "Where a cluster may lie.")
SPREAD = positive("spread", "Spread of each cluster", "How far its rows lie from its centre (standard deviation).")
WEIGHT = Slot("weight", "Shares", "Dirichlet(a) is as if a rows had been seen in each cluster.", fixed="Dirichlet(2)")


def pseudo_count(recipe: Recipe) -> float:
    with blaming(WEIGHT.input.field):
        if numbers := WEIGHT.input.stated(rescaled(recipe)).joint("Dirichlet"):
            return numbers[0]
        raise InputError('Write the prior on "weight" as Dirichlet(2), with a number above 0.')


def bounded(prior: Distribution, bound: str, *, above: bool = True) -> str:
    """The prior on a centre, cut so that it lies `above` the bound, or else below it."""
    base, lower, upper = (
        (prior.base, prior.lower, prior.upper) if isinstance(prior, Truncated) else (prior, -math.inf, math.inf)
    )
    if not (isinstance(base, Family) and prior.proper):
        message = 'The prior on "center" must be one proper distribution. Write it like Normal(50, 20).'
        raise InputError(message, field=f"priors.{CENTER.key}")
    cuts = {name: number_text(end, None) for name, end in (("lower", lower), ("upper", upper)) if math.isfinite(end)}
    side, tighter = ("lower", "max") if above else ("upper", "min")
    cuts[side] = f"{tighter}({cuts[side]}, {bound})" if side in cuts else bound
    return f"{base.name}({', '.join([*base.written_arguments(None), *map('='.join, cuts.items())])})"
