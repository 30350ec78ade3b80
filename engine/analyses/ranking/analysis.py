"""Who needs attention first? Groups in order of a percentile of their rate, so that luck does not decide it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from engine.analyses.ranking import inputs, sentences
from engine.analyses.ranking.advice import advice
from engine.analyses.ranking.fit import GroupEstimates, RankingProblem
from engine.analyses.ranking.inputs import KIND, ORDER, POOLING, QUANTILE, TOP, RankingWords
from engine.analyses.ranking.sensitivity import sensitivity
from engine.analyses.ranking.standings import Standings, surely_beyond
from engine.analyses.ranking.table import RankingTable
from engine.analyses.ranking.views import forest, shrinkage
from engine.beliefs.belief import Belief
from engine.beliefs.deferred import Deferred
from engine.checks import conflict
from engine.contract.analysis import Analysis, Fit, ModelText
from engine.contract.cards import Card
from engine.contract.claims import Claim
from engine.contract.finding import Finding, View
from engine.contract.posterior import Posterior, Quantity
from engine.contract.prior_tests import PriorTest, to_default
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL, SEED
from engine.contract.topics import Topic
from engine.exact.hierarchical.group_rates import ListedRates
from engine.formulas.keys import Key
from engine.inputs.column_words import with_column_words
from engine.inputs.fields import SettingsInput, WordsInput
from engine.inputs.kinds import prior_card
from engine.inputs.sampling import sampler_card
from engine.observations.kind import SUCCESS
from engine.observations.ratings import RATING_SETTINGS
from engine.observations.readings import SUMMARY_ROLES
from engine.views.history import HistoryView
from engine.views.tab_names import HISTORY, SENSITIVITY
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import PLAIN, Unit

_UNKNOWNS = {
    "rate": "each rate",
    "mean": "the typical rate",
    "typical": "the typical level",
    "concentration": "how alike they are (concentration)",
    "shape": "how alike they are (shape)",
    "inverse_scale": "the inverse scale",
}
_PLACES = ("mean", "typical")  # the unknowns of pooling that are in the units of the groups
_ROLES = ("group", "outcome", "successes", "trials", "count", "exposure", "value", "repeats", "date", "unit")
_FOLLOWED = 4  # groups in the history


class Ranking(Analysis[RankingProblem, GroupEstimates]):
    title = "Ranking"
    question = "Who needs attention first?"
    icon = "sort-descending"
    topic = Topic.CHOICE
    known_as = "league table, leaderboard, top, worst, ratings, NPS, benchmark, hierarchical, shrinkage"
    roles = (*_ROLES, *SUMMARY_ROLES)
    priors = tuple(_UNKNOWNS)
    settings = (KIND, POOLING, QUANTILE, ORDER, TOP, SUCCESS, *RATING_SETTINGS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        observations = [
            SettingsInput([KIND, *RATING_SETTINGS] if KIND.current(recipe) == "ratings" else [KIND]),
            inputs.observations_input(recipe),
            WordsInput(RankingWords.asked(recipe)),
        ]
        return [
            Card("Observations", observations),
            Card("Your question", [SettingsInput([QUANTILE, ORDER, TOP, POOLING, INTERVAL])]),
            *(
                prior_card(f"Prior: {_unknown_words(each.key, recipe).partition(' (')[0]}", each)
                for each in inputs.prior_inputs(recipe)
            ),
            sampler_card(exact=True),
        ]

    def check(self, recipe: Recipe) -> RankingProblem:
        return inputs.read_problem(recipe)

    def fit(self, problem: RankingProblem) -> GroupEstimates:
        return problem.estimate()

    def as_model(self, problem: RankingProblem, result: GroupEstimates) -> ModelText:
        return problem.model()

    def present(self, recipe: Recipe, problem: RankingProblem, fit: Fit[GroupEstimates]) -> Finding:
        groups = problem.groups
        found = fit.result
        run = fit.sampling
        words = RankingWords.of(with_column_words(recipe))
        standings = Standings(
            problem,
            found.rates,
            surely_beyond(groups, found.rates),
            words,
            QUANTILE.read(recipe),
            ORDER.read(recipe) == "lowest",
            min(int(TOP.read(recipe)), len(groups.names) - 1),
            INTERVAL.read(recipe),
            int(SEED.read(recipe)),
        )
        rates = {Key(problem.unknown, (name,)): standings.quantity(group) for group, name in enumerate(groups.names)}
        pooled = found.pooling is not None
        joint = partial(problem.joint_draws, found) if pooled else None
        posterior = Posterior(_pooling_quantities(problem, found) | rates, joint).with_draws(run)
        if run is not None:
            beliefs = [posterior.marginals[key].belief for key in rates]
            draws = np.column_stack([run.draws(str(key)).ravel() for key in rates])
            standings = replace(standings, rates=ListedRates(beliefs, np.arange(len(rates)), draws))
        likelihood = problem.ranked.likelihood_words()
        return Finding(
            headline=sentences.headline(standings),
            detail=sentences.detail(standings),
            key_figures=sentences.key_figures(standings),
            claims=[Claim("stands_out", (groups.names[group],)) for group in np.flatnonzero(standings.sides).tolist()],
            checks=problem.checks,
            advice=advice(standings),
            best_view="Forest",
            views=_views(recipe, problem, found, standings),
            posterior=posterior,
            prior_tests=[_prior_test(problem, found, key, words.unit) for key in recipe.priors],
            values=partial(_values, standings),
            model=f"{likelihood}, with the {problem.ranked.noun}s drawn from one {groups.family.name}"
            if pooled
            else likelihood,
            priors=listed(
                [f"{prior.text(4)} on {_unknown_words(key, recipe)}" for key, prior in problem.priors.items()]
            ),
            data=f"{problem.ranked.data_words(recipe, problem.seen)} across {words.group.counted(len(groups.names))}",
            method=found.method,
            rows_used=len(groups.cells.groups),
            rows_skipped=groups.observed.rows.skipped,
        )


def _unknown_words(key: str, recipe: Recipe) -> str:
    return _UNKNOWNS[key] if inputs.pooled(recipe) else f"each {inputs.kind_of(recipe).noun}"


def _pooling_quantities(problem: RankingProblem, found: GroupEstimates) -> dict[Key, Quantity]:
    if (pooling := found.pooling) is None:
        return {}
    beliefs: list[Belief] = [Deferred(lambda: pooling.place), pooling.agreement]
    unit = problem.groups.kind.unit
    return {
        Key(key): Quantity(capitalised(_UNKNOWNS[key].removeprefix("the ")), belief, unit if key in _PLACES else PLAIN)
        for key, belief in zip(problem.priors, beliefs, strict=True)
    }


def _prior_test(problem: RankingProblem, found: GroupEstimates, key: str, unit: Unit) -> PriorTest:
    prior = problem.priors[key]
    if found.pooling is None:
        return PriorTest(f"Each {problem.ranked.noun}", prior, problem.surprise(), to_default(key), unit)
    label, belief, unit = _pooling_quantities(problem, found)[Key(key)]
    quantiles = found.pooling.population.typical_quantiles if key in _PLACES else belief.quantile  # on every drag
    surprise = conflict.from_posterior(prior, quantiles(conflict.LEVELS))
    return PriorTest(label, prior, surprise, to_default(key), unit)


def _values(standings: Standings) -> dict[Key, float]:
    columns = {
        "score": standings.scores,
        "rank": standings.ranks,
        "raw_rank": standings.raw_ranks,
        "p_top": standings.top_chances,
    }
    labels = [(name,) for name in standings.groups.names]
    return {
        Key(name, own): value
        for name, values in columns.items()
        for own, value in zip(labels, values.tolist(), strict=True)
    }


def _views(recipe: Recipe, problem: RankingProblem, found: GroupEstimates, standings: Standings) -> list[View]:
    alternatives = cache(partial(sensitivity, recipe, found, standings))
    views = [
        View("Ranking", RankingTable(standings).page),
        View("Forest", partial(forest, standings)),
        View("Shrinkage", partial(shrinkage, standings)),
    ]
    if _has_history(problem):
        views.append(View(HISTORY, _history(problem, standings).page))
    return [*views, View(SENSITIVITY, lambda _: alternatives())]


def _has_history(problem: RankingProblem) -> bool:
    """Undated rows that stand group by group are in no order of time."""
    groups = problem.groups
    codes = groups.cells.groups
    if len(codes) <= len(groups.names):
        return False
    if np.count_nonzero(np.diff(codes)) >= len(groups.names):
        return True
    timeline = groups.observed.timeline
    return timeline.dated or bool((np.diff(timeline.order) < 0).any())  # dates may only have sorted them


def _history(problem: RankingProblem, standings: Standings) -> HistoryView:
    groups = problem.groups
    timeline = cache(lambda: groups.observed.timeline)

    leaders = standings.order[:_FOLLOWED].tolist()

    def beliefs(rows: int) -> list[Quantity]:
        if not rows:
            return []
        rates = problem.estimate(timeline().order[:rows]).rates
        return [standings.quantity(group)._replace(belief=rates.belief(group)) for group in leaders]

    label = capitalised(standings.words.rate)
    return HistoryView(timeline, beliefs, standings.interval, label, most=16, series=standings.colours(leaders))


ANALYSIS = Ranking()
