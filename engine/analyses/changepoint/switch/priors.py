"""Reads the priors on the level before and after a change, which must be conjugate ones."""

from engine.beliefs.families import Distribution, Flat, InverseGamma, Normal
from engine.contract.recipe import Recipe
from engine.errors import InputError, blaming
from engine.exact.changes.conjugate import Conjugate
from engine.exact.changes.normal import NormalPrior
from engine.exact.conjugate.components import BETAS, RateComponents
from engine.exact.measurement import NormalInverseGamma
from engine.inputs.priors import PriorInput


def _not_conjugate(given: PriorInput, prior: Distribution, wanted: str) -> InputError:
    return InputError(
        f'The prior "{given.key}" is {prior.text(4)}, but a change point needs a conjugate one: {wanted} with no '
        "bounds. Give that or a range, or use Open as model for any other prior.",
        field=given.field,
    )


def conjugate_prior(recipe: Recipe, given: PriorInput, family: RateComponents) -> Conjugate:
    prior = given.read(recipe)
    if (parameters := family.parameters(prior)) is None:
        raise _not_conjugate(given, prior, "a Beta" if family is BETAS else "a Gamma or an Exponential")
    return parameters


def normal_prior(recipe: Recipe, given: PriorInput) -> tuple[NormalPrior, InverseGamma | None]:
    with blaming(given.field):
        numbers = given.stated(recipe).joint("NormalInverseGamma")
    if numbers:
        joint = NormalInverseGamma(*numbers)
        return NormalPrior(joint.mean, 0.0, joint.count), InverseGamma(joint.shape, joint.scale)
    match prior := given.read(recipe):
        case Normal(mean, sd):
            return NormalPrior(mean, sd * sd), None
        case Flat():
            return NormalPrior(), None
    raise _not_conjugate(given, prior, "a Normal")
