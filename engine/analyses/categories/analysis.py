"""How is it shared out? The shares of several categories, such as win, draw and lose."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.analyses.categories.counts import Categories, read_categories
from engine.analyses.categories.inputs import SharesPriorInput, Tally, category_names
from engine.analyses.categories.views import FUTURE, QUESTION, UNIT, ShareViews
from engine.beliefs.families import Beta
from engine.checks import conflict
from engine.contract.analysis import Analysis, Fit, ModelText
from engine.contract.cards import Card
from engine.contract.finding import Finding, KeyFigure
from engine.contract.posterior import Posterior, Quantity
from engine.contract.prior_tests import PriorTest
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL, Choice, Text
from engine.errors import InputError, suggestion
from engine.exact.conjugate.categories import Shares, log_orderings, update_shares
from engine.exact.likelihoods import BinomialLikelihood
from engine.formulas.keys import Key
from engine.inputs.entries import Layout, ObservationsInput, Role
from engine.inputs.fields import SettingsInput, WordsInput
from engine.inputs.grid import Grid, GridColumn
from engine.inputs.sampling import sampler_card
from engine.tables.labels import label_key
from engine.tables.table import Table
from engine.views.summary import MEDIAN_TIP
from engine.wording.chances import large, quoted
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import PERCENT, WHOLE, chance, plain

FOCUS = Text("category", "Category of interest", refits=False)
_LAYOUT = Layout(
    "One row for each observation or total",
    [Role("category", "Category", ("text", "yes_no", "number")), Role("count", "How many", optional=True)],
)
_GRID = Grid([GridColumn("category", "Category"), GridColumn("count", "Seen", WHOLE, implied=1)], "category", "Counts")
# Independent Gamma variables over their sum are Dirichlet, and Poisson counts update each as the shares require.
_MODEL = """weight[category] ~ Gamma(prior, 1)
count ~ Poisson(weight[category])
share[category] = weight[category] / sum(weight[category])"""
_EVEN_TIP = "The Bayes factor between your prior and the claim that all the shares are exactly equal."


class CategoriesAnalysis(Analysis[Categories, Shares]):
    title = "Categories"
    question = "Which outcome, and how often?"
    icon = "dice-5-outline"
    roles = ("category", "count")
    priors = ("shares",)
    settings = (FOCUS, FUTURE, *QUESTION.settings)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        names = category_names(recipe)
        focus = Choice(FOCUS.key, FOCUS.label, {"": "The commonest"} | {name: name for name in names})
        observations = ObservationsInput([_GRID, Tally(names)], [_LAYOUT])
        return [
            Card("Before the data", [SharesPriorInput()]),
            Card("Observations", [observations, WordsInput([UNIT])]),
            Card("Your question", [SettingsInput([focus]), QUESTION, SettingsInput([INTERVAL])]),
            sampler_card(exact=True),
        ]

    def check(self, recipe: Recipe) -> Categories:
        return read_categories(recipe)

    def fit(self, problem: Categories) -> Shares:
        orderings = log_orderings(problem.counts) if problem.observed.totals else 0.0
        return update_shares(problem.prior, problem.counts, orderings)

    def as_model(self, problem: Categories, result: Shares) -> ModelText:
        return _MODEL, Table.from_columns({"category": problem.names, "prior": problem.prior, "count": problem.counts})

    def present(self, recipe: Recipe, given: Categories, fit: Fit[Shares]) -> Finding:
        shares = fit.result
        posterior = _posterior(given.names, shares).with_draws(fit.sampling)
        focus = _focus(recipe, given.names, shares)
        views = ShareViews(recipe, given, shares, list(posterior.marginals.values()), focus)
        own = views.summary(focus)
        question = QUESTION.read(recipe)
        seen = float(given.counts.sum())
        data = views.noun.counted(seen) if seen else "no observations"
        values = {Key("log_evidence"): shares.log_evidence, Key("log_bf_uneven"): views.log_bf_uneven}
        return Finding(
            headline=f"The share of {quoted(own.quantity.label)} is {own.about}, {own.likely}.",
            detail=_detail(views, data),
            key_figures=_key_figures(views),
            views=views.views(),
            prior_tests=_prior_tests(given),
            posterior=posterior,
            as_prior=partial(_carried_over, given) if seen else None,
            values=lambda: values | (question.values(own.quantity.belief) if question else {}),
            model="Multinomial likelihood",
            priors=f"Dirichlet on the shares, with {_prior_words(given)}",
            data=data,
            method="closed form",
            rows_used=len(given.observed.codes),
            rows_skipped=given.observed.rows.skipped,
        )


def _posterior(names: Sequence[str], shares: Shares) -> Posterior:
    beliefs = zip(names, shares.beliefs, strict=True)
    marginals = {Key("share", (name,)): Quantity(name, belief, PERCENT) for name, belief in beliefs}
    return Posterior(marginals, lambda _, count, rng: dict(zip(marginals, shares.draws(count, rng).T, strict=True)))


def _focus(recipe: Recipe, names: Sequence[str], shares: Shares) -> int:
    if not (wanted := FOCUS.read(recipe)):
        return int(shares.counts.argmax())
    keys = list(map(label_key, names))
    if label_key(wanted) not in keys:
        raise InputError(f'There is no category "{wanted}". {suggestion(wanted, names)}', field=FOCUS.field)
    return keys.index(label_key(wanted))


def _prior_words(given: Categories) -> str:
    if np.ptp(given.prior) == 0:
        return f"a pseudo-count of {plain(given.prior[0])} for each of {len(given.names):,} categories"
    return "pseudo-counts " + listed([f"{n} {plain(a)}" for n, a in zip(given.names, given.prior, strict=True)], 12)


def _detail(views: ShareViews, data: str) -> str:
    given, own = views.given, views.summary(views.focus)
    if not given.counts.any():
        return "This is your prior. Add observations to update it."
    before, seen = (
        views.before.beliefs[views.focus].median,
        f"It was seen in {given.counts[views.focus]:,.0f} of {data}",
    )
    if own.roughly(before) == own.roughly(own.median):
        return f"{seen}, which left your estimate about where it was."
    return f"{seen}, which moved your estimate {'up' if own.median > before else 'down'} from {own.roughly(before)}."


def _key_figures(views: ShareViews) -> list[KeyFigure]:
    own, question, given = views.summary(views.focus), QUESTION.read(views.recipe), views.given
    estimate = f"{own.write(own.median)} ({own.write_region()})"
    figures = [KeyFigure(f"Share, with {own.interval_name}", estimate, MEDIAN_TIP)]
    if views.shares.counts[views.focus] >= 0.5:  # the quadrature is not precise for less
        commonest = capitalised(chance(views.shares.chance_commonest(views.focus)))
        figures.append(KeyFigure("Chance it is the commonest", commonest, "That its true share is the largest of all."))
    if question:
        figures.append(KeyFigure(f"Chance {question.words}", capitalised(question.answer(own.quantity.belief))))
    elif given.counts.any() and np.ptp(given.prior) == 0:
        weight = views.log_bf_uneven
        odds = f"{large(abs(weight))} to 1 {'against' if weight > 0 else 'for'}"
        figures.append(KeyFigure("Evidence on equal shares", odds, _EVEN_TIP))
    return figures


def _prior_tests(given: Categories) -> list[PriorTest]:
    """Of the share that lies furthest from its prior. Pseudo-counts of 1 or less rule nothing out."""
    total = float(given.counts.sum())
    if not total or given.prior.max() <= 1:
        return []
    expected = total * given.prior / given.prior.sum()
    at = int((np.abs(given.counts - expected) / np.sqrt(expected)).argmax())
    prior = Beta(given.prior[at], np.delete(given.prior, at).sum())
    surprise = conflict.from_likelihood(prior, BinomialLikelihood(float(given.counts[at]), total))
    surprise = surprise._replace(tests=len(given.names) - 1)  # the last share follows from the others
    even = dict.fromkeys(given.names, 1)  # the default would forget the categories that were never seen
    label = f"Share of {given.names[at]}"
    return [PriorTest(label, prior, surprise, lambda recipe: recipe.with_value("priors", "shares", even), PERCENT)]


def _carried_over(given: Categories, fresh: Recipe) -> Recipe:
    weights = dict(zip(given.names, (given.prior + given.counts).tolist(), strict=True))
    return replace(fresh, priors={"shares": weights})


ANALYSIS = CategoriesAnalysis()
