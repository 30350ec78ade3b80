"""What the analyses that are regressions share."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import TypeVar

from engine.bases.glm.cautions import cautions
from engine.bases.glm.fitted import Fitted, maximum_likelihood_estimates
from engine.bases.glm.inputs import keeps_own_scale
from engine.bases.glm.linear import PRIOR_KEYS, Linear
from engine.bases.sampled.base import Guided
from engine.contract.analysis import Fit
from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.mcmc.snapshot import Snapshot

Problem = TypeVar("Problem", bound=Linear)


class Regressing(Guided[Problem]):
    priors = PRIOR_KEYS

    def fit_depends_on(self, recipe: Recipe) -> Hashable:
        return keeps_own_scale(recipe)

    def maximum_likelihood(self, problem: Problem, run: Snapshot) -> Mapping[str, tuple[float, float]]:
        return maximum_likelihood_estimates(problem)

    def present(self, recipe: Recipe, problem: Problem, fit: Fit[None]) -> Finding:
        finding = super().present(recipe, problem, fit)
        design = problem.design
        assert fit.sampling is not None
        from_data = bool(design.splines or design.carry or design.outcome.steps)  # have priors that no user can state
        return replace(
            finding,
            checks=problem.checks,
            allowed_for=design.family.allows_for,
            warnings=[*finding.warnings, *cautions(recipe, Fitted(problem, fit.sampling, finding.interval))],
            scaled_priors=finding.scaled_priors or from_data,
        )
