"""The sampler's settings as a card, and what Draw more does to them."""

from engine.contract.cards import Card
from engine.contract.recipe import Recipe
from engine.contract.settings import ASSUMPTIONS, CHAINS, DRAWS, SAMPLER, SAMPLING
from engine.inputs.fields import SettingsInput
from engine.mcmc.snapshot import Snapshot


def sampler_card(*, exact: bool) -> Card:
    """`exact` says whether the automatic method is an exact one."""

    def summary(recipe: Recipe) -> str:
        method = SAMPLER.choices.get(str(recipe.options.get(SAMPLER.key, "auto")), "")
        if exact and method == SAMPLER.choices["auto"]:
            return "Exact, with no sampling"
        chains = recipe.options.get(CHAINS.key, CHAINS.default)
        return f"{method}: {f'{chains:g}' if isinstance(chains, int | float) else chains} chains"

    return Card("Method", [SettingsInput([ASSUMPTIONS, *SAMPLING] if exact else SAMPLING)], summary)


def with_more_draws(recipe: Recipe, run: Snapshot) -> Recipe:
    """Doubles a finished run. A stopped one goes on to the target that it had, or just beyond."""
    asked = max(int(DRAWS.read(recipe)), run.target)
    return DRAWS.write(recipe, max(2 * run.count, asked + 1 if run.count < asked else 0))
