"""An analysis that writes a model, has the sampler run it, and says in the user's words what came out."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from engine.bases.sampled.priors import Priors
from engine.beliefs.sampled import Sampled
from engine.contract.analysis import Fit
from engine.contract.cards import Card
from engine.contract.comparable import Comparable
from engine.contract.finding import Finding, Offer, Quantity
from engine.contract.recipe import Recipe
from engine.contract.roles import Rows
from engine.contract.settings import INTERVAL, SAMPLING
from engine.figures.marks import Values
from engine.inputs.fields import SettingsInput
from engine.inputs.sampling import sampler_card
from engine.mcmc.sampler import Sampler
from engine.mcmc.snapshot import Snapshot
from engine.model.model import Model
from engine.wording.numbers import PLAIN, Unit


@dataclass(frozen=True, eq=False)
class Written:
    """`on` pairs the key of a prior with the name of each quantity that it is on."""

    model: Model
    rows: Rows
    priors: Priors
    on: Sequence[tuple[str, str]]


Problem = TypeVar("Problem", bound=Written)


class Guided(Comparable[Problem, None]):
    def model_of(self, problem: Problem) -> Model:
        return problem.model

    def fit(self, problem: Problem, sampler: Sampler) -> Iterator[Fit[None]]:
        return (Fit(None, run) for run in sampler.sample(problem.model))

    @abstractmethod
    def describe(self, recipe: Recipe, problem: Problem, run: Snapshot) -> Finding:
        """The finding, less what is the same for all guided models."""

    def present(self, recipe: Recipe, problem: Problem, fit: Fit[None]) -> Finding:
        run = fit.sampling
        assert run is not None
        finding = self.describe(recipe, problem, run)
        doubted = self._doubted(problem, run) if run.final else set()
        return replace(
            finding,
            warnings=[*finding.warnings, *problem.priors.notices(recipe, doubted)],
            offers=[*finding.offers, Offer("Open as model", partial(_as_model, recipe, problem.model))],
            priors=finding.priors + problem.priors.words,
            rows_used=len(problem.rows.used),
            rows_skipped=problem.rows.skipped,
            sampled=problem.model,
            scaled_priors=bool(problem.priors.defaults),
            traces_first=False,
        )

    def maximum_likelihood(self, problem: Problem, run: Snapshot) -> Mapping[str, tuple[float, float]]:
        """For any quantities where it is quick to find: the estimate from the data alone, and its standard error."""
        return {}

    def _doubted(self, problem: Problem, run: Snapshot) -> set[str]:
        """The keys of the priors that the data contradict. A very firm one shows that only beside the data alone."""
        used = problem.priors.used
        firm = any(not used[key].scaled or used[key].earlier for key, _ in problem.on)
        alone = self.maximum_likelihood(problem, run) if firm else {}
        return {
            key
            for key, name in problem.on
            if used[key].excludes(float(np.median(run.draws(name))))
            or (name in alone and used[key].excludes(*alone[name]))
        }

    def settled(self, recipe: Recipe, problem: Problem) -> Recipe:
        return problem.priors.settle(recipe)


def method_card() -> Card:
    card = sampler_card(exact=False)
    return card._replace(inputs=[*card.inputs, SettingsInput([INTERVAL])])


def drawn(run: Snapshot, name: str, label: str, unit: Unit = PLAIN) -> Quantity:
    return Quantity(label, Sampled(run.draws(name)), unit)


def _as_model(recipe: Recipe, model: Model) -> Recipe:
    kept = {setting.key for setting in (INTERVAL, *SAMPLING)}
    options = {"model": model.text} | {key: value for key, value in recipe.options.items() if key in kept}
    opened = Recipe("custom", f"{recipe.name}, as a model", options=options)
    if recipe.data is not None and model.data.table.id == recipe.data.id:
        return replace(opened, data=recipe.data, select=recipe.select)
    return replace(opened, data=replace(model.data.table, id=opened.id))


def central(draws: Values, interval: float, axis: int = 0) -> Values:
    """The low end, the median and the high end, over the draws."""
    return np.quantile(draws, [(1 - interval) / 2, 0.5, (1 + interval) / 2], axis=axis)
