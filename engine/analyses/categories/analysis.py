"""How is it shared out? The shares of several categories, such as win, draw and lose."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.analyses.categories.counts import Categories, read_categories
from engine.analyses.categories.inputs import SharesPriorInput, Tally, category_names
from engine.analyses.categories.views import FUTURE, QUESTION, UNIT, ShareViews
from engine.beliefs.belief import Belief
from engine.beliefs.families import BetaBinomial
from engine.beliefs.sampled import Sampled
from engine.contract.analysis import Analysis, Fit
from engine.contract.cards import Card
from engine.contract.finding import Finding, KeyFigure, Notice, Offer, Quantity
from engine.contract.recipe import Recipe, new_id
from engine.contract.settings import INTERVAL, SAMPLER, Choice, Text
from engine.errors import InputError, suggestion
from engine.exact.conjugate.categories import Shares, log_orderings, update_shares
from engine.inputs.entries import Layout, ObservationsInput, Role
from engine.inputs.fields import SettingsInput, WordsInput
from engine.inputs.grid import Grid, GridColumn
from engine.inputs.sampling import sampler_card
from engine.mcmc.sampler import Sampler
from engine.tables.labels import label_key
from engine.tables.selection import ALL_ROWS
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
_SURPRISE = 0.001
_EVEN_TIP = "The Bayes factor between your prior and the claim that all the shares are exactly equal."


class SharesProblem(NamedTuple):
    categories: Categories
    sampled: bool


class CategoriesAnalysis(Analysis[SharesProblem, Shares]):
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

    def check(self, recipe: Recipe) -> SharesProblem:
        return SharesProblem(read_categories(recipe), SAMPLER.read(recipe) != "auto")

    def fit(self, problem: SharesProblem, sampler: Sampler) -> Iterator[Fit[Shares]]:
        given = problem.categories
        exact = update_shares(given.prior, given.counts, log_orderings(given.counts) if given.observed.totals else 0.0)
        if not problem.sampled:
            yield Fit(exact)
            return
        from engine.model.build import build_model  # not needed for the first plot

        for run in sampler.sample(build_model(_MODEL, _totals(given))):
            yield Fit(exact, run)

    def present(self, recipe: Recipe, problem: SharesProblem, fit: Fit[Shares]) -> Finding:
        given, shares, run = problem.categories, fit.result, fit.sampling
        keys, seen = [f"share[{name}]" for name in given.names], float(given.counts.sum())
        beliefs: Sequence[Belief] = (
            shares.beliefs if run is None else [Sampled(run.draws(key), support=(0, 1)) for key in keys]
        )
        quantities = [Quantity(name, belief, PERCENT) for name, belief in zip(given.names, beliefs, strict=True)]
        views = ShareViews(recipe, given, shares, quantities, _focus(recipe, given.names, shares))
        question, own = QUESTION.read(recipe), views.summary(views.focus)
        data = views.noun.counted(seen) if seen else "no observations"
        values = {"log_evidence": shares.log_evidence, "log_bf_uneven": views.log_bf_uneven}
        onward = [Offer("Use this posterior as the prior", partial(_carried_over, recipe, given))] if seen else []
        return Finding(
            headline=f"The share of {quoted(own.quantity.label)} is {own.about}, {own.likely}.",
            detail=_detail(views, data),
            key_figures=_key_figures(views),
            views=views.views(),
            warnings=_conflict(recipe, views),
            offers=[*onward, Offer("Open as model", partial(_as_model, recipe, given))],
            quantities=dict(zip(keys, quantities, strict=True)),
            exact=dict(zip(keys, shares.beliefs, strict=True)) if run else {},
            joint=None if run else lambda _, count, rng: dict(zip(keys, shares.draws(count, rng).T, strict=True)),
            values=lambda: values | (question.values(own.quantity.belief) if question else {}),
            model="Multinomial likelihood",
            priors=f"Dirichlet on the shares, with {_prior_words(given)}",
            data=data,
            method="closed form",
            rows_used=len(given.observed.codes),
            rows_skipped=given.observed.rows.skipped,
        )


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


def _conflict(recipe: Recipe, views: ShareViews) -> list[Notice]:
    """Warns if the prior all but ruled out some category's count, allowing for the number of categories."""
    given, total = views.given, float(views.given.counts.sum())
    if not total or given.prior.max() <= 1:
        return []
    expected = total * given.prior / given.prior.sum()
    at = int((np.abs(given.counts - expected) / np.sqrt(expected)).argmax())
    predicted = BetaBinomial(total, given.prior[at], given.prior.sum() - given.prior[at])
    count = float(given.counts[at])
    if min(predicted.cdf(count), predicted.sf(count - 1)) * len(given.names) > _SURPRISE:
        return []
    weak = dict(zip(given.names, [1] * len(given.names), strict=True))
    text = (
        f"The data and your prior disagree: it expected {quoted(given.names[at])} about {plain(expected[at], 3)} "
        f"times, and you saw {count:,.0f}. Check the data, or try a weaker prior."
    )
    return [Notice(text, Offer("Use a weak prior", lambda: recipe.with_value("priors", "shares", weak)))]


def _carried_over(recipe: Recipe, given: Categories) -> Recipe:
    weights = dict(zip(given.names, (given.prior + given.counts).tolist(), strict=True))
    follower = replace(recipe, id=new_id(), name=f"{recipe.name}, continued", notes="", select=ALL_ROWS)
    return replace(follower, data=None, table=None, columns={}, priors={"shares": weights})


def _totals(given: Categories, name: str = "") -> Table:
    return Table.from_columns({"category": given.names, "prior": given.prior, "count": given.counts}, name)


def _as_model(recipe: Recipe, given: Categories) -> Recipe:
    table = _totals(given, f"{recipe.name}, totals")
    opened = Recipe("custom", f"{recipe.name}, as a model", table, options={"model": _MODEL}, actions=recipe.actions)
    return INTERVAL.write(opened, recipe.options.get(INTERVAL.key))


ANALYSIS = CategoriesAnalysis()
