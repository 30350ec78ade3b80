"""Did it change, and when? One step in the level of a series."""

from collections.abc import Mapping, Sequence
from functools import cache, partial

import numpy as np

from engine.analyses.changepoint import inputs
from engine.analyses.changepoint.fit import ChangeProblem, Weighed, read_problem
from engine.analyses.changepoint.inputs import SIDES
from engine.analyses.changepoint.refits import ChangeHistory, sensitivity
from engine.analyses.changepoint.sentences import ChangeSummary
from engine.analyses.changepoint.views import change_page, levels_page
from engine.bases.series.inputs import KIND, ROLES, SeriesWords, observations_input
from engine.checks import conflict
from engine.contract.analysis import Analysis, Fit, ModelText
from engine.contract.assumptions import DISPERSION, OVERDISPERSION
from engine.contract.cards import Card
from engine.contract.finding import Finding, Notice, Offer, View
from engine.contract.posterior import Posterior, Quantity
from engine.contract.prior_tests import PriorTest, to_default
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.exact.changes.conjugate import Change
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.inputs.fields import SettingsInput, WordsInput
from engine.inputs.kinds import prior_card
from engine.inputs.sampling import sampler_card
from engine.inputs.scaled import outgrown_notices, own_priors, reset_offers, settle
from engine.inputs.spread import SD_PRIOR, SpreadInput
from engine.observations.kind import SUCCESS
from engine.views.summary import Summary
from engine.views.tab_names import HISTORY, SENSITIVITY
from engine.wording.nouns import ROW, listed


class ChangePoint(Analysis[ChangeProblem, Weighed]):
    title = "Change point"
    question = "Did it change, and when?"
    icon = "stairs-up"
    roles = ROLES
    priors = (*SIDES, "sd")
    settings = (KIND, DISPERSION, SUCCESS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        observations = [SettingsInput([KIND]), observations_input(recipe), WordsInput(SeriesWords.asked(recipe))]
        spread = SpreadInput()
        assumed = [spread, *([SD_PRIOR] if spread.way(recipe) == "prior" else []), SettingsInput([INTERVAL])]
        measured = KIND.current(recipe) == "measurement"
        return [
            Card("Observations", observations),
            Card("Your question", assumed if measured else [SettingsInput([DISPERSION, INTERVAL])]),
            *(prior_card(f"Prior: the level {each.key}", each) for each in inputs.prior_inputs(recipe)),
            sampler_card(exact=True),
        ]

    def check(self, recipe: Recipe) -> ChangeProblem:
        return read_problem(recipe)

    def fit(self, problem: ChangeProblem) -> Weighed:
        return problem.tested(problem.series)

    def as_model(self, problem: ChangeProblem, result: Weighed) -> ModelText:
        return problem.model(result)

    def present(self, recipe: Recipe, problem: ChangeProblem, fit: Fit[Weighed]) -> Finding:
        observed = problem.observed
        rows = len(observed.series.values)
        words = SeriesWords.spoken(recipe, observed.times.period if (observed.series.sizes == 1).all() else None)
        weighed = fit.result
        change = weighed.change
        levels = zip(SIDES, (change.before, change.after), strict=True)
        exact = {Key(side): Quantity(f"Level {side}", belief, words.unit) for side, belief in levels}
        posterior = Posterior(exact, partial(_joint, change)).with_draws(fit.sampling)
        chances = change.chances
        if fit.sampling is not None:
            switches = fit.sampling.draws("switch").ravel().astype(int) - 2
            chances = np.bincount(switches, minlength=len(chances)) / len(switches)
        before, after = (Summary(quantity, INTERVAL.read(recipe)) for quantity in posterior.marginals.values())
        verdict = ChangeSummary(observed, change, chances, weighed.shuffled, before, after, words)
        likelihood = problem.likelihood(weighed)
        note = f" The rows vary more than chance alone explains, so the model is {likelihood.lower()}."
        warnings = [_overdispersion_notice(recipe, likelihood)] if weighed.overdispersed and problem.textbook else []
        warnings += [Notice(text)] if (text := verdict.second_change(problem.seed)) else []
        return Finding(
            headline=verdict.headline(),
            detail=f"{verdict.detail()}{note if weighed.widened else ''} {observed.note}".strip(),
            key_figures=verdict.key_figures(),
            views=_views(problem, verdict),
            warnings=warnings + outgrown_notices(recipe, problem.defaults),
            offers=reset_offers(recipe, problem.defaults),
            claims=verdict.claims,
            allowed_for=[OVERDISPERSION.key] if weighed.widened else [],
            posterior=posterior,
            prior_tests=_prior_tests(recipe, problem, exact),
            values=partial(_values, verdict),
            model=f"{likelihood} likelihood with one change of level, equally likely in any gap between rows",
            priors=listed([f"{text} on {name}" for name, text in problem.prior_texts(weighed).items()])
            + (" (defaults are scaled to the data)" if problem.defaults else ""),
            data=f"{ROW.counted(rows)} from {observed.times.name(0)} to {observed.times.name(-1)}",
            method=change.method,
            rows_used=rows,
            rows_skipped=observed.skipped,
            scaled_priors=bool(problem.defaults),
        )

    def settled(self, recipe: Recipe, problem: ChangeProblem) -> Recipe:
        return settle(recipe, problem.defaults)


def _views(problem: ChangeProblem, verdict: ChangeSummary) -> list[View]:
    first, levels = (cache(partial(page, verdict, problem.seed)) for page in (change_page, levels_page))
    others = cache(partial(sensitivity, problem, verdict))
    history = ChangeHistory(problem, verdict)
    return [
        View("Change", lambda _: first()),
        View("Levels", lambda _: levels()),
        View(HISTORY, history.page, steps=history.steps),
        View(SENSITIVITY, lambda _: others()),
    ]


def _overdispersion_notice(recipe: Recipe, likelihood: str) -> Notice:
    text = f"The rows vary more than a {likelihood} model allows, so noise can pass for a change."
    return Notice(text, Offer("Allow for it", lambda: DISPERSION.write(recipe, "auto")))


def _prior_tests(recipe: Recipe, problem: ChangeProblem, levels: Mapping[Key, Quantity]) -> list[PriorTest]:
    tests = []
    for side, prior in zip(SIDES, problem.level_priors, strict=True):
        if side in own_priors(recipe):
            label, belief, unit = levels[Key(side)]
            surprise = conflict.from_posterior(prior, belief.quantile(conflict.LEVELS))
            tests.append(PriorTest(label, prior, surprise, to_default(side), unit))
    return tests


def _joint(change: Change, _: Sequence[Key], count: int, rng: np.random.Generator) -> dict[Key, Values]:
    """Each level's own draws, paired as the levels move together."""
    return {
        Key(side): np.sort(belief.draws(count, rng))[np.argsort(np.argsort(paired))]
        for side, belief, paired in zip(SIDES, (change.before, change.after), change.draws(count, rng)[1:], strict=True)
    }


def _values(verdict: ChangeSummary) -> dict[Key, float]:
    values = {
        Key("log_bf_change"): verdict.change.log_bf,
        Key("p_no_change"): verdict.change.no_change,
        Key("changed"): int(verdict.changed),
    }
    if verdict.shuffled is not None:
        values[Key("p_shuffled")] = verdict.shuffled
    times = verdict.observed.times.keys(verdict.observed.series.cuts)
    return values | {Key("p_change_at", (t,)): p for t, p in zip(times, verdict.chances.tolist(), strict=True)}


ANALYSIS = ChangePoint()
