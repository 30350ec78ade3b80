"""Did it change, and when? One step in the level of a series."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from engine.analyses.changepoint import inputs
from engine.analyses.changepoint.fit import ChangeProblem, Weighed, read_problem
from engine.analyses.changepoint.inputs import KIND, SIDES, SeriesWords
from engine.analyses.changepoint.refits import ChangeHistory, sensitivity
from engine.analyses.changepoint.sentences import ChangeSummary
from engine.analyses.changepoint.views import change_page, levels_page
from engine.beliefs.belief import Belief
from engine.beliefs.sampled import Sampled
from engine.contract.analysis import Analysis, Fit
from engine.contract.cards import Card
from engine.contract.claims import OVERDISPERSION
from engine.contract.finding import Finding, Notice, Offer, Quantity, View
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL, SAMPLER, SEED
from engine.exact.changes.conjugate import Change
from engine.figures.marks import Values
from engine.inputs.fields import SettingsInput, WordsInput
from engine.inputs.kinds import prior_card
from engine.inputs.sampling import sampler_card
from engine.inputs.scaled import outgrown_notices, reset_offers, settle
from engine.inputs.spread import SD_PRIOR, SpreadInput
from engine.mcmc.sampler import Sampler
from engine.observations.events import DISPERSION
from engine.observations.kind import SUCCESS
from engine.views.history import HISTORY
from engine.views.sensitivity import SENSITIVITY
from engine.views.summary import Summary
from engine.wording.nouns import ROW, listed


class Checked(NamedTuple):
    problem: ChangeProblem
    seed: int
    sampled: bool


class Found(NamedTuple):
    weighed: Weighed
    shuffled: float | None


class ChangePoint(Analysis[Checked, Found]):
    title = "Change point"
    question = "Did it change, and when?"
    icon = "stairs-up"
    roles = ("value", "successes", "trials", "time", "exposure")
    priors = (*SIDES, "sd")
    settings = (KIND, DISPERSION, SUCCESS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        observations = [SettingsInput([KIND]), inputs.observations_input(recipe), WordsInput(SeriesWords.asked(recipe))]
        spread = SpreadInput()
        assumed = [spread, *[SD_PRIOR] * (spread.way(recipe) == "prior"), SettingsInput([INTERVAL])]
        measured = KIND.current(recipe) == "measurement"
        return [
            Card("Observations", observations),
            Card("Your question", assumed if measured else [SettingsInput([DISPERSION, INTERVAL])]),
            *(prior_card(f"Prior: the level {each.key}", each) for each in inputs.prior_inputs(recipe)),
            sampler_card(exact=True),
        ]

    def check(self, recipe: Recipe) -> Checked:
        return Checked(read_problem(recipe), int(SEED.read(recipe)), SAMPLER.read(recipe) != "auto")

    def fit(self, problem: Checked, sampler: Sampler) -> Iterator[Fit[Found]]:
        series = problem.problem.observed.series
        weighed = problem.problem.weigh(series)
        found = Found(weighed, problem.problem.shuffled(series, weighed.change, problem.seed))
        if not problem.sampled:
            yield Fit(found)
            return
        from engine.model.build import build_model  # not needed for the first plot

        for run in sampler.sample(build_model(*problem.problem.model(weighed))):
            yield Fit(found, run)

    def present(self, recipe: Recipe, problem: Checked, fit: Fit[Found]) -> Finding:
        stated, weighed, run, words = (
            problem.problem,
            fit.result.weighed,
            fit.sampling,
            SeriesWords.spoken(recipe, problem.problem.observed),
        )
        change, observed, rows = weighed.change, stated.observed, len(stated.observed.series.values)
        exact = dict(zip(SIDES, (change.before, change.after), strict=True))
        beliefs: dict[str, Belief] = exact
        chances = change.chances
        if run is not None:
            beliefs = {side: Sampled(run.draws(side), support=change.family.support) for side in SIDES}
            switches = run.draws("switch").ravel().astype(int) - 2
            chances = np.bincount(switches, minlength=len(chances)) / len(switches)
        quantities = {side: Quantity(f"Level {side}", beliefs[side], words.unit) for side in SIDES}
        before, after = (Summary(quantity, INTERVAL.read(recipe)) for quantity in quantities.values())
        verdict = ChangeSummary(observed, change, chances, fit.result.shuffled, before, after, words)
        likelihood, widened = stated.likelihood(weighed), weighed.scattered and not stated.textbook
        note = f" The rows vary more than chance alone explains, so the model is {likelihood.lower()}." * widened
        warnings = [_too_scattered(recipe, likelihood)] if weighed.scattered and stated.textbook else []
        warnings += [Notice(text)] if (text := verdict.second_change(problem.seed)) else []
        return Finding(
            headline=verdict.headline(),
            detail=f"{verdict.detail()}{note} {observed.note}".strip(),
            key_figures=verdict.key_figures(),
            views=_views(problem, verdict),
            warnings=warnings + outgrown_notices(recipe, stated.defaults),
            offers=[
                *reset_offers(recipe, stated.defaults),
                Offer("Open as model", partial(_as_model, recipe, stated, weighed)),
            ],
            claims=verdict.claims,
            allowed_for=[OVERDISPERSION] if widened else [],
            quantities=quantities,
            exact=exact if run else {},
            joint=None if run else partial(_joint, change),
            values=partial(_values, verdict),
            model=f"{likelihood} likelihood with one change of level, equally likely in any gap between rows",
            priors=listed([f"{text} on {name}" for name, text in stated.prior_texts(weighed).items()])
            + " (defaults are scaled to the data)" * bool(stated.defaults),
            data=f"{ROW.counted(rows)} from {observed.times.name(0)} to {observed.times.name(-1)}",
            method=change.method,
            rows_used=rows,
            rows_skipped=observed.skipped,
            scaled_priors=bool(stated.defaults),
        )

    def settled(self, recipe: Recipe, problem: Checked) -> Recipe:
        return settle(recipe, problem.problem.defaults)


def _views(checked: Checked, verdict: ChangeSummary) -> list[View]:
    first, levels = (cache(partial(page, verdict, checked.seed)) for page in (change_page, levels_page))
    others = cache(partial(sensitivity, checked.problem, verdict))
    history = ChangeHistory(checked.problem, verdict, checked.seed)
    return [
        View("Change", lambda _: first()),
        View("Levels", lambda _: levels()),
        View(HISTORY, history.page, steps=history.steps),
        View(SENSITIVITY, lambda _: others()),
    ]


def _too_scattered(recipe: Recipe, likelihood: str) -> Notice:
    text = f"The rows vary more than a {likelihood} model allows, so noise can pass for a change."
    return Notice(text, Offer("Allow for it", lambda: DISPERSION.write(recipe, "auto")))


def _joint(change: Change, names: Sequence[str], count: int, rng: np.random.Generator) -> dict[str, Values]:
    """Each level's own draws, paired as the levels move together."""
    return {
        side: np.sort(belief.draws(count, rng))[np.argsort(np.argsort(paired))]
        for side, belief, paired in zip(SIDES, (change.before, change.after), change.draws(count, rng)[1:], strict=True)
    }


def _values(verdict: ChangeSummary) -> dict[str, float]:
    times = verdict.observed.times.keys(verdict.observed.series.cuts)
    values = {"log_bf_change": verdict.change.log_bf, "p_no_change": verdict.change.no_change}
    values |= {"changed": int(verdict.changed)} | ({} if verdict.shuffled is None else {"p_shuffled": verdict.shuffled})
    return values | {f"p_change_at[{t}]": p for t, p in zip(times, verdict.chances.tolist(), strict=True)}


def _as_model(recipe: Recipe, problem: ChangeProblem, weighed: Weighed) -> Recipe:
    text, table = problem.model(weighed)
    return Recipe("custom", f"{recipe.name or 'Change point'} as a model", table=table, options={"model": text})


ANALYSIS = ChangePoint()
