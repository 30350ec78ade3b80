"""Did it change, and when? The steps and turns of a series, or the classic single switch point."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from scipy.special import expit

from engine.analyses.changepoint import inputs
from engine.analyses.changepoint.advice import advice
from engine.analyses.changepoint.fit import ChangesProblem
from engine.analyses.changepoint.inputs import SIDES, is_single_switch
from engine.analyses.changepoint.sentences import ChangeWording
from engine.analyses.changepoint.switch.finding import switch_finding
from engine.analyses.changepoint.switch.fit import SwitchFit, SwitchProblem, read_problem
from engine.analyses.changepoint.views import change_page, list_page, step_page
from engine.bases.series import fitting
from engine.bases.series.finding import with_method
from engine.bases.series.flows import COMBINE
from engine.bases.series.incidents import Story
from engine.bases.series.inputs import KIND, ROLES
from engine.bases.series.patterns import pattern_page, patterns
from engine.bases.series.reading import PER
from engine.bases.series.speech import Speech
from engine.beliefs.families import Distribution
from engine.checks import conflict
from engine.contract.analysis import Analysis, Fit, ModelText
from engine.contract.assumptions import DISPERSION
from engine.contract.cards import Card
from engine.contract.finding import Finding, View
from engine.contract.posterior import Posterior, Quantity
from engine.contract.prior_tests import PriorTest, to_default
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.contract.topics import Topic
from engine.formulas.keys import Key
from engine.inputs.scaled import own_priors, settle
from engine.observations.kind import SUCCESS
from engine.views.summary import Summary

Problem = ChangesProblem | SwitchProblem


class ChangePoint(Analysis[Problem, SwitchFit | None]):
    title = "Change point"
    question = "Did it change, and when?"
    icon = "stairs-up"
    topic = Topic.TIME
    known_as = "changepoint, switch point, structural break, shift, step change, control chart, CUSUM"
    roles = ROLES
    priors = (*SIDES, "sd")
    settings = (KIND, DISPERSION, SUCCESS, PER, COMBINE, *fitting.SETTINGS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        return inputs.cards(recipe)

    def check(self, recipe: Recipe) -> Problem:
        return read_problem(recipe) if is_single_switch(recipe) else ChangesProblem.of(recipe)

    def fit(self, problem: Problem) -> SwitchFit | None:
        if isinstance(problem, SwitchProblem):
            return problem.weigh(problem.series)
        _ = problem.levels
        return None

    def has_model(self, problem: Problem) -> bool:
        return isinstance(problem, SwitchProblem)

    def as_model(self, problem: Problem, result: SwitchFit | None) -> ModelText | None:
        return problem.model(result) if isinstance(problem, SwitchProblem) and result else None

    def present(self, recipe: Recipe, problem: Problem, fit: Fit[SwitchFit | None]) -> Finding:
        if isinstance(problem, ChangesProblem):
            finding, priors = _changes_finding(recipe, problem), problem.priors
        else:
            assert fit.result is not None
            finding = switch_finding(recipe, problem, fit.result, fit.sampling)
            sides = zip(SIDES, problem.level_priors, strict=True)
            priors = {side: prior for side, prior in sides if side in own_priors(recipe)}
        return replace(finding, prior_tests=_prior_tests(priors, finding.posterior))

    def settled(self, recipe: Recipe, problem: Problem) -> Recipe:
        return settle(recipe, problem.defaults if isinstance(problem, SwitchProblem) else ())


def _changes_finding(recipe: Recipe, problem: ChangesProblem) -> Finding:
    fitted = problem.fitted
    story = Story(fitted, Speech.of(recipe, fitted.series))
    levels = {
        Key(side): Quantity(f"Level {side}", belief, story.speech.unit) for side, belief in problem.levels.items()
    }
    wording = ChangeWording(story, problem.step, *(Summary(level, INTERVAL.read(recipe)) for level in levels.values()))
    before, after = (belief.as_drawn for belief in problem.levels.values())
    seasons = patterns(story)
    stated = [f"{prior.text(4)} on the level {side} the strongest step" for side, prior in problem.priors.items()]
    finding = Finding(
        headline=wording.headline(),
        detail=wording.detail(),
        key_figures=wording.key_figures(),
        views=[
            View("Change", partial(change_page, wording)),
            View("All changes", lambda _: list_page(wording), for_reports=bool(story.episodes)),
            View("Levels", lambda _: step_page(wording, after - before), for_reports=wording.stepped),
            *([View("Pattern", lambda _: pattern_page(seasons))] if seasons else []),
        ],
        advice=advice(wording.changes),
        claims=story.claims,
        posterior=Posterior.of_draws(levels),
        values=partial(_values, wording),
        model=fitted.description,
    )
    return with_method(finding, recipe, story, stated)


def _prior_tests(priors: Mapping[str, Distribution], posterior: Posterior) -> list[PriorTest]:
    tests = []
    for side, prior in priors.items():
        label, belief, unit = posterior.marginals[Key(side)]
        surprise = conflict.from_posterior(prior, belief.quantile(conflict.LEVELS))
        tests.append(PriorTest(label, prior, surprise, to_default(side), unit))
    return tests


def _values(wording: ChangeWording) -> dict[Key, float]:
    step, story = wording.step, wording.story
    values = {
        Key("log_bf_change"): step.log_factor,
        Key("p_no_change"): float(expit(-step.log_odds)),
        Key("changed"): int(bool(wording.changes)),
    }
    return values | {Key("p_change_at", (story.key(row),)): p for row, p in enumerate(step.chances.tolist()) if row}


ANALYSIS = ChangePoint()
