"""Chains that ran to their end, which stand in for sampling the same inputs again."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from engine.contract.recipe import Recipe
from engine.contract.settings import DRAWS
from engine.errors import InputError
from engine.mcmc.sampler import Sampler, Settings
from engine.mcmc.snapshot import Snapshot
from engine.running.keys import fit_key

if TYPE_CHECKING:
    from engine.model.model import Model


class Finished(NamedTuple):
    """`run` was drawn for `recipe`, and was not stopped early."""

    recipe: Recipe
    run: Snapshot

    def suits(self, recipe: Recipe) -> bool:
        """Whether sampling `recipe` would give these very draws."""
        try:
            same_length = DRAWS.read(recipe) == self.run.settings.draws
            return same_length and (recipe is self.recipe or fit_key(recipe) == fit_key(self.recipe))
        except InputError:
            return False


class _Recalling(Sampler):
    """Asked for more draws, it samples from the start: with the same seed, the chains go the same way and then on."""

    def __init__(self, settings: Settings, run: Snapshot) -> None:
        super().__init__(settings)
        self._recalled = run

    def sample(self, model: "Model") -> Iterator[Snapshot]:
        run = self._recalled
        known = run.settings == self.settings and run.names == tuple(model.quantities)
        return iter([run]) if known else super().sample(model)


def sampler_for(recipe: Recipe, settings: Settings, finished: Finished | None) -> Sampler:
    return _Recalling(settings, finished.run) if finished and finished.suits(recipe) else Sampler(settings)
