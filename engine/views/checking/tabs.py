"""Adds the checks to a finding that has a sampled model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from engine.checks.work import Steps, finish
from engine.contract.cards import Input
from engine.contract.comparable import Rival, RivalsInput
from engine.contract.finding import Finding, Page, Picks, View
from engine.contract.recipe import Recipe
from engine.views.checking.comparison import comparison_page
from engine.views.checking.fit import fit_page
from engine.views.checking.priors import priors_page
from engine.views.checking.scores import CheckedRun, asked_for
from engine.views.tab_names import COMPARE, FIT, SENSITIVITY


def with_checks(recipe: Recipe, finding: Finding, rivals: Sequence[Rival]) -> Finding:
    checked = CheckedRun.of(finding)
    if not checked.model.observed:
        return finding

    def view(name: str, steps: Callable[[Picks], Steps[Page]], *inputs: Input) -> View:
        if waiting := checked.too_early:
            return View(name, lambda _: Page(caption=waiting), inputs)
        return View(name, lambda picks: finish(steps(picks)), inputs, steps)

    views = [
        *finding.views,
        view(FIT, partial(fit_page, checked)),
        view(SENSITIVITY, partial(priors_page, checked, finding.posterior, finding.interval)),
        view(COMPARE, partial(comparison_page, recipe, checked, rivals), RivalsInput()),
    ]
    return replace(finding, views=views, values=lambda: {**finding.values(), **asked_for(recipe, checked).values})
