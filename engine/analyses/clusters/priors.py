"""The priors on the clusters' centres, spreads and shares."""

import math
import re

from engine.bases.sampled.priors import Slot, positive
from engine.beliefs.distribution import Distribution, Family, number_text
from engine.beliefs.truncated import Truncated
from engine.contract.recipe import Recipe
from engine.contract.settings import as_number
from engine.errors import InputError
from engine.inputs.scaled import own_priors

CENTER = Slot("center", "Centre of each cluster", "Where a cluster may lie.")
SPREAD = positive("spread", "Spread of each cluster", "How far its rows lie from its centre (standard deviation).")
WEIGHT = Slot("weight", "Shares", "Dirichlet(a) is as if a rows had been seen in each cluster.", fixed="Dirichlet(2)")
_DIRICHLET = re.compile(r"\s*Dirichlet\s*\((.*)\)\s*", re.IGNORECASE)


def pseudo_count(recipe: Recipe) -> float:
    field, stated = f"priors.{WEIGHT.key}", _DIRICHLET.fullmatch(str(own_priors(recipe).get(WEIGHT.key, WEIGHT.fixed)))
    each = as_number(stated[1], "The number in the Dirichlet prior", field) if stated else 0
    if each <= 0:
        raise InputError('Write the prior on "weight" as Dirichlet(2), with a number above 0.', field=field)
    return each


def bounded_below(prior: Distribution, bound: str) -> str:
    base, upper = (prior.base, prior.upper) if isinstance(prior, Truncated) else (prior, math.inf)
    if not (isinstance(base, Family) and prior.proper):
        message = 'The prior on "center" must be one proper distribution. Write it like Normal(50, 20).'
        raise InputError(message, field=f"priors.{CENTER.key}")
    cuts = [f"lower={bound}", *[f"upper={number_text(upper, None)}"] * (upper < math.inf)]
    return f"{base.name}({', '.join(base.written_arguments(None) + cuts)})"
