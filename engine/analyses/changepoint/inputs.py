"""What a change point asks for, and which of its two models a recipe means."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from engine.bases.series import fitting
from engine.bases.series.events import EventsInput
from engine.bases.series.inputs import KIND, KINDS, SeriesWords, observations_input
from engine.bases.series.reading import period_settings
from engine.contract.assumptions import DISPERSION, Policy
from engine.contract.cards import Card
from engine.contract.recipe import Recipe
from engine.contract.settings import ASSUMPTIONS, INTERVAL, SAMPLER
from engine.errors import InputError
from engine.inputs.fields import SettingsInput, WordsInput
from engine.inputs.kinds import prior_card
from engine.inputs.priors import PriorInput
from engine.inputs.sampling import sampler_card
from engine.inputs.scaled import own_priors
from engine.inputs.spread import SD_PRIOR, SpreadInput

SIDES = ("before", "after")
_STANDS_IN = "Noisy counts cannot have a flat prior, so this weak one was scaled to the data once."


def prior_inputs(recipe: Recipe) -> list[PriorInput]:
    words = SeriesWords.of(recipe)
    return [
        PriorInput(side, KINDS[words.kind].scale, words.size, short=f"level {side}", scaled_remark=_STANDS_IN)
        for side in SIDES
    ]


def _states_sd(recipe: Recipe) -> bool:
    joint = (each.stated(recipe).joint("NormalInverseGamma") for each in prior_inputs(recipe))
    with suppress(InputError):  # a wrong prior is refused where it is read
        return "sd" in recipe.priors or any(joint)
    return False


def is_single_switch(recipe: Recipe) -> bool:
    """Asked for by name, or by what only that model has: a sampler, or a prior on one sd for all rows."""
    named = Policy.of(recipe).textbook or DISPERSION.read(recipe) == "none"
    return named or SAMPLER.read(recipe) != "auto" or _states_sd(recipe)


def unrestricted(recipe: Recipe) -> Recipe:
    """With nothing left that asks for the single switch point."""
    for setting in (ASSUMPTIONS, DISPERSION, SAMPLER):
        recipe = setting.write(recipe, None)
    return replace(recipe, priors={} if _states_sd(recipe) else own_priors(recipe))


def cards(recipe: Recipe) -> Sequence[Card]:
    observations = [SettingsInput([KIND]), observations_input(recipe)]
    words = WordsInput(SeriesWords.asked(recipe))
    priors = [prior_card(f"Prior: the level {each.key}", each) for each in prior_inputs(recipe)]
    single = False
    with suppress(InputError):
        single = is_single_switch(recipe)
    if single:
        spread = SpreadInput()
        measured = [spread, *([SD_PRIOR] if spread.way(recipe) == "prior" else [])]
        noise = measured if KIND.current(recipe) == "measurement" else [SettingsInput([DISPERSION])]
        question = Card("Your question", [SettingsInput([ASSUMPTIONS]), *noise, SettingsInput([INTERVAL])])
        return [Card("Observations", [*observations, words]), question, *priors, sampler_card(exact=True)]
    return [
        Card("Observations", [*observations, SettingsInput(period_settings(recipe)), words]),
        Card("Allow for", [EventsInput()]),
        Card("Your question", [SettingsInput([ASSUMPTIONS, fitting.PERIOD, INTERVAL])]),
        *priors,
    ]
