"""The other analyses with which one is compared."""

from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from engine.checks.work import Steps
from engine.contract.comparable import Comparable
from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.running.catalogue import analysis_named
from engine.running.finished import Finished, sampler_for
from engine.running.steps import check_settings, fit_key, fits

if TYPE_CHECKING:
    from engine.model.model import Model


class Other(NamedTuple):
    """It is sampled only if `finished` does not suit."""

    recipe: Recipe
    finished: Finished | None = None

    @property
    def key(self) -> Hashable:
        return fit_key(self.recipe), check_settings(self.recipe).draws

    def model(self) -> "Model":
        analysis = analysis_named(self.recipe.analysis)
        assert isinstance(analysis, Comparable)
        return analysis.model_of(analysis.check(self.recipe))

    def fitted(self) -> Steps[Finding]:
        analysis = analysis_named(self.recipe.analysis)
        sampler = sampler_for(self.recipe, check_settings(self.recipe), self.finished)
        problem = analysis.check(self.recipe)
        for fit in fits(analysis, problem, sampler):
            yield fit.sampling.progress if fit.sampling else 1.0
        return replace(analysis.present(self.recipe, problem, fit), sampling=fit.sampling)
