"""Adds the checks to a finding that has a sampled model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from engine.analyses.checking.comparison import COMPARE, comparison_page
from engine.analyses.checking.fit import FIT, fit_page
from engine.analyses.checking.priors import priors_page
from engine.analyses.checking.scores import Checked, asked_for
from engine.analyses.contract.checks import Rival, RivalsInput
from engine.analyses.contract.finding import Finding, Page, Picks, View
from engine.analyses.contract.inputs import Input
from engine.analyses.contract.recipe import Recipe
from engine.analyses.views.sensitivity import SENSITIVITY
from engine.checks.work import Steps, finish


def with_checks(recipe: Recipe, finding: Finding, rivals: Sequence[Rival], own_views: int) -> Finding:
    """Fit to data follows the analysis's own views, and the others follow the sampler's."""
    checked = Checked.of(finding)
    if not checked.model.observed:
        return finding

    def view(name: str, steps: Callable[[Picks], Steps[Page]], *inputs: Input) -> View:
        if waiting := checked.too_early:
            return View(name, lambda _: Page(caption=waiting), inputs)
        return View(name, lambda picks: finish(steps(picks)), inputs, steps)

    views = [
        *finding.views[:own_views],
        view(FIT, partial(fit_page, checked)),
        *finding.views[own_views:],
        view(SENSITIVITY, partial(priors_page, checked, finding.quantities, finding.interval)),
        view(COMPARE, partial(comparison_page, recipe, checked, rivals), RivalsInput()),
    ]
    return replace(finding, views=views, values=lambda: {**finding.values(), **asked_for(recipe, checked).values})
