"""Computes a recipe from start to end on the calling thread."""

from collections.abc import Callable, Mapping

from engine.checks.work import finish
from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.mcmc.snapshot import Snapshot
from engine.running.catalogue import analysis_named
from engine.running.finished import Finished, sampler_for
from engine.running.steps import check, check_settings, fits, present
from engine.running.upstream import Upstream, rivals_of


def compute(
    recipe: Recipe, watch: Callable[[Snapshot], None] = lambda _: None, finished: Mapping[str, Finished] = {}
) -> Finding:
    """`watch` is shown each state of any chains, those of the analyses that it rests on included.

    `finished` has draws by the id of their analysis. Those that suit are not drawn again.
    """
    upstream = Upstream(finished, watch)
    try:
        recipe = finish(upstream.received(recipe))
    finally:
        upstream.keep_only_for(None)
    analysis = analysis_named(recipe.analysis)
    sampler = sampler_for(recipe, check_settings(recipe), finished.get(recipe.id))
    problem = check(recipe)
    try:
        for fit in fits(analysis, problem, sampler):
            if fit.sampling is not None:
                watch(fit.sampling)
    except BaseException:  # Ctrl+C included
        sampler.cancel()
        raise
    finding = present(recipe, problem, fit, rivals_of(recipe, finished))
    if finding.sampled is None:
        return finding
    from engine.views.checking.scores import with_scores  # no exact analysis should wait for this

    return with_scores(recipe, finding)
