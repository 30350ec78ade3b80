"""The priors of a model that are stated in plain numbers, and whether the data contradict them."""

from engine.beliefs.belief import Belief
from engine.beliefs.families import make, truncate
from engine.contract.finding import Notice
from engine.mcmc.snapshot import Snapshot
from engine.model.distributions import Single
from engine.model.model import Model, Unknown
from engine.wording.chances import quoted
from engine.wording.nouns import listed

_CONTRADICTED = 1e-4  # the prior's chance of a value as far out as the estimate


def stated_prior(unknown: Unknown) -> Belief | None:
    """The prior itself, if it is one distribution with plain numbers."""
    part = unknown.distribution
    if not (isinstance(part, Single) and all(node.constant and node.size == 1 for node in part.inputs)):
        return None
    *parameters, lower, upper = (node.data.item() for node in part.inputs)
    return truncate(make(part.name, parameters), lower, upper)


def _contradicted(unknown: Unknown, run: Snapshot) -> bool:
    """A value near an end at which the prior is high, such as 0 for a spread, is no contradiction."""
    if unknown.node.whole or not unknown.distribution.proper or (prior := stated_prior(unknown)) is None:
        return False
    means = [float(run.draws(name).mean()) for name in unknown.members]
    tails = (min(means), prior.cdf), (max(means), prior.sf)
    return any(tail(x) < _CONTRADICTED and prior.density(x) < prior.density(prior.median) / 10 for x, tail in tails)


def contradictions(model: Model, run: Snapshot) -> list[Notice]:
    judged = model.latents if run.final and model.observed else ()
    names = [quoted(unknown.name) for unknown in judged if _contradicted(unknown, run)]
    text = f"The data contradict the prior on {listed(names, 4)}. Check that every prior is in the data's units."
    return [Notice(text)] * bool(names)
