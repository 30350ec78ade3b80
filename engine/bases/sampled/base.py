"""An analysis that writes a model, has the sampler run it, and says in the user's words what came out."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from engine.bases.sampled.priors import Priors
from engine.beliefs.sampled import Sampled
from engine.checks import conflict
from engine.checks.conflict_in_draws import from_draws
from engine.contract.analysis import Fit, ModelText
from engine.contract.cards import Card
from engine.contract.comparable import Comparable
from engine.contract.finding import Finding
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.contract.roles import Rows
from engine.contract.settings import INTERVAL
from engine.formulas.keys import Key
from engine.inputs.fields import SettingsInput
from engine.inputs.sampling import sampler_card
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


class Guided(Comparable[Problem]):
    def model_of(self, problem: Problem) -> Model:
        return problem.model

    def as_model(self, problem: Problem, result: None) -> ModelText:
        return problem.model.text, problem.model.data.table

    @abstractmethod
    def describe(self, recipe: Recipe, problem: Problem, run: Snapshot) -> Finding:
        """The finding, less what is the same for all guided models."""

    def present(self, recipe: Recipe, problem: Problem, fit: Fit[None]) -> Finding:
        run = fit.sampling
        assert run is not None
        finding = self.describe(recipe, problem, run)
        surprises = self._surprises(problem, run) if run.final else {}
        return replace(
            finding,
            warnings=[*finding.warnings, *problem.priors.notices(recipe, surprises)],
            prior_tests=problem.priors.tests(surprises),
            posterior=replace(finding.posterior, run=run),
            priors=finding.priors + problem.priors.words,
            rows_used=len(problem.rows.used),
            rows_skipped=problem.rows.skipped,
            sampled=problem.model,
            scaled_priors=bool(problem.priors.defaults),
            joint_priors=problem.priors.joint.keys,
            traces_first=False,
        )

    def maximum_likelihood(self, problem: Problem, run: Snapshot) -> Mapping[str, tuple[float, float]]:
        """For any quantities where it is quick to find: the estimate from the data alone, and its standard error."""
        return {}

    def _surprises(self, problem: Problem, run: Snapshot) -> dict[str, conflict.Surprise]:
        """At each prior that was not scaled to these very data."""
        priors = problem.priors
        tested: dict[str, list[str]] = {}
        for key, name in problem.on:
            if priors.states(key) or priors.used[key].earlier:
                tested.setdefault(key, []).append(name)
        alone = self.maximum_likelihood(problem, run) if tested else {}
        surprises = {}
        for key, names in tested.items():
            prior = priors.used[key].prior
            found = [conflict.from_estimate(prior, *alone[name]) for name in names if name in alone]
            found.append(from_draws(prior, problem.model, run, names))
            surprises[key] = conflict.worst(found)._replace(tests=len(names))
        return surprises

    def settled(self, recipe: Recipe, problem: Problem) -> Recipe:
        return problem.priors.settle(recipe)


def method_card() -> Card:
    card = sampler_card(exact=False)
    return card._replace(inputs=[*card.inputs, SettingsInput([INTERVAL])])


def drawn(run: Snapshot, key: Key, label: str, unit: Unit = PLAIN) -> Quantity:
    return Quantity(label, Sampled(run.draws(str(key))), unit)
