"""Computes a recipe from start to end on the calling thread."""

from collections.abc import Callable, Sequence

from engine.contract.comparable import Rival
from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.mcmc.snapshot import Snapshot
from engine.running.catalogue import analysis_named
from engine.running.finished import Finished, sampler_for
from engine.running.steps import check, check_settings, fits, present


def compute(
    recipe: Recipe,
    watch: Callable[[Snapshot], None] = lambda _: None,
    finished: Finished | None = None,
    rivals: Sequence[Rival] = (),
) -> Finding:
    """`watch` is shown each state of the chains, if there are any. `finished` draws that suit are not drawn again."""
    analysis = analysis_named(recipe.analysis)
    sampler = sampler_for(recipe, check_settings(recipe), finished)
    problem = check(recipe)
    try:
        for fit in fits(analysis, problem, sampler):
            if fit.sampling is not None:
                watch(fit.sampling)
    except BaseException:  # Ctrl+C included
        sampler.cancel()
        raise
    finding = present(recipe, problem, fit, rivals)
    if finding.sampled is None:
        return finding
    from engine.views.checking.scores import with_scores  # no exact analysis should wait for this

    return with_scores(recipe, finding)
