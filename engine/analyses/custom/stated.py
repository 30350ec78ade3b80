"""The priors of a model that are stated in plain numbers, and whether the data contradict them."""

import math
import re
from functools import partial

import numpy as np

from engine.analyses.custom.fit import SampledModel
from engine.analyses.custom.inputs import MODEL
from engine.analyses.custom.linked import without_link
from engine.beliefs.belief import Belief
from engine.beliefs.families import make, truncate
from engine.beliefs.signatures import SIGNATURES
from engine.checks.conflict_in_draws import from_draws
from engine.checks.power_scaling import stated_priors
from engine.contract.prior_tests import PriorTest
from engine.contract.recipe import Recipe
from engine.figures.marks import Values
from engine.model.distributions import Single
from engine.model.lines import Unknown
from engine.model.parser import model_lines

_WIDER = 100  # times, that a loosened prior is
_LINE = re.compile(r"(?P<target>(?:`[^`]*`|[^~`])*)~(?P<prior>.*)")


def stated_prior(unknown: Unknown) -> Belief | None:
    """The prior itself, if it is one distribution with plain numbers."""
    part = unknown.distribution
    plain = all(node.constant and node.size == 1 for node in part.inputs)
    if not (plain and isinstance(part, Single) and part.name in SIGNATURES):
        return None
    *parameters, lower, upper = (node.data.item() for node in part.inputs)
    return truncate(make(part.name, parameters), lower, upper)


def prior_tests(found: SampledModel) -> list[PriorTest]:
    model = found.model
    tests = []
    stated = stated_priors(model) if found.run.final and model.observed else []
    for unknown in sorted(model.latents, key=lambda unknown: unknown.line):
        if unknown.name in stated and not unknown.node.whole and (prior := stated_prior(unknown)) and prior.proper:
            surprise = from_draws(prior, model, found.run, unknown.members)
            tests.append(PriorTest(unknown.name, prior, surprise, partial(_loosened, found, unknown, prior)))
    return tests


def _vague(prior: Belief, draws: Values) -> str:
    """With the same support, and far wider than the prior and the posterior alike."""
    low, high = prior.support
    if math.isfinite(low) and math.isfinite(high):
        return f"Uniform({low:.15g}, {high:.15g})"
    reach = max(np.ptp(prior.eti(0.7)), np.abs(draws - prior.median).max())
    cuts = "".join(f", {side}={end:.15g}" for side, end in (("lower", low), ("upper", high)) if math.isfinite(end))
    return f"Normal({prior.median:.4g}, {float(f'{_WIDER * reach:.1g}'):g}{cuts})"


def _loosened(found: SampledModel, unknown: Unknown, prior: Belief, recipe: Recipe) -> Recipe:
    """The old prior stays in a comment."""
    recipe = without_link(recipe, unknown.name)
    lines = model_lines(MODEL.read(recipe))
    parts = _LINE.fullmatch(lines[unknown.line - 1])
    assert parts is not None
    vague = _vague(prior, np.array([found.sample[name] for name in unknown.members]))
    lines[unknown.line - 1] = f"{parts['target']}~ {vague}  # was {parts['prior'].strip() or 'linked'}"
    return MODEL.write(recipe, "\n".join(lines))
