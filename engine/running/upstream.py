"""Works out the analyses that a recipe rests on or is compared with, each once."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from engine.checks.work import Resumable, Steps, finish
from engine.contract.comparable import RIVALS, Comparable
from engine.contract.finding import Finding
from engine.contract.links import linked_to, upstream_of
from engine.contract.recipe import Recipe
from engine.contract.roles import hashable
from engine.errors import InputError
from engine.mcmc.snapshot import Snapshot
from engine.running.catalogue import analysis_named, comparable
from engine.running.finished import Finished, sampler_for
from engine.running.keys import fit_key, result_key
from engine.running.steps import check, check_settings, fits, present
from engine.wording.chances import quoted

if TYPE_CHECKING:
    from engine.contract.linked import SourceResult
    from engine.model.model import Model


class Upstream:
    """What it has worked out is kept while a recipe rests on it, so an edit downstream repeats nothing.

    `finished` has draws by the id of their analysis, which stand in for sampling where they suit. `watch` is shown
    each state of any chains.
    """

    def __init__(self, finished: Mapping[str, Finished], watch: Callable[[Snapshot], object] = lambda _: None) -> None:
        self.finished = finished
        self._watch = watch
        self._sources: dict[Hashable, Resumable[SourceResult]] = {}

    def keep_only_for(self, recipe: Recipe | None) -> None:
        """Chains that are no longer needed stop."""
        wanted = set() if recipe is None else {_key(each) for each in upstream_of(recipe).values()}
        for key in self._sources.keys() - wanted:
            self._sources.pop(key).close()

    def received(self, recipe: Recipe) -> Steps[Recipe]:
        """With the result of each source, or else why there is none. That spoils only what follows the link."""
        received: dict[str, SourceResult | InputError] = {}
        for source_id, source in linked_to(recipe).items():
            work = self._sources.setdefault(_key(source), Resumable(self._source(source)))
            try:
                received[source_id] = yield from work.steps()
            except InputError as error:
                received[source_id] = InputError(f"{quoted(source.name)} has no result to link to. {error.message}")
        return replace(recipe, received=received) if received else recipe

    def finding(self, recipe: Recipe) -> Steps[Finding]:
        recipe = yield from self.received(recipe)
        sampler = sampler_for(recipe, check_settings(recipe), self.finished.get(recipe.id))
        problem = check(recipe)
        for fit in fits(analysis_named(recipe.analysis), problem, sampler):
            if fit.sampling is not None:
                self._watch(fit.sampling)
                yield fit.sampling.progress
        return present(recipe, problem, fit)

    def _source(self, recipe: Recipe) -> Steps["SourceResult"]:
        from engine.contract.linked import SourceResult  # not needed for the first plot

        finding = yield from self.finding(recipe)
        return SourceResult(recipe.name, finding.posterior, finding.caveat)


def _key(recipe: Recipe) -> Hashable:
    return result_key(recipe), recipe.name, hashable(dict(recipe.words))


class Other(NamedTuple):
    """An analysis with which one is compared."""

    recipe: Recipe
    finished: Mapping[str, Finished] = {}

    @property
    def key(self) -> Hashable:
        return fit_key(self.recipe), check_settings(self.recipe).draws

    def model(self) -> "Model":
        analysis = analysis_named(self.recipe.analysis)
        assert isinstance(analysis, Comparable)
        return analysis.model_of(analysis.check(finish(Upstream(self.finished).received(self.recipe))))

    def fitted(self) -> Steps[Finding]:
        return Upstream(self.finished).finding(self.recipe)


def rivals_of(recipe: Recipe, finished: Mapping[str, Finished]) -> list[Other]:
    chosen = RIVALS.read(recipe)
    return [Other(each, finished) for key, each in recipe.sources.items() if key in chosen and comparable(each)]
