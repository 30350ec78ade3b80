"""How is it shared out? The shares of several categories, such as win, draw and lose."""

from collections.abc import Sequence
from functools import partial

from engine.analyses.categories.counts import Categories, read_categories
from engine.analyses.categories.fit import carried_over, model_of, posterior_of, prior_tests
from engine.analyses.categories.inputs import (
    FOCUS,
    GRID,
    LAYOUT,
    CategoryButtons,
    SharesPriorInput,
    category_names,
    focus_of,
)
from engine.analyses.categories.sentences import detail, key_figures, prior_words
from engine.analyses.categories.views import FUTURE, QUESTION, UNIT, ShareViews
from engine.contract.analysis import Analysis, Fit, ModelText
from engine.contract.cards import Card
from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL, Choice
from engine.contract.topics import Topic
from engine.exact.conjugate.categories import Shares, log_orderings, update_shares
from engine.formulas.keys import Key
from engine.inputs.fields import SettingsInput, WordsInput
from engine.inputs.observations import ObservationsInput
from engine.inputs.sampling import sampler_card
from engine.wording.advice import PRIOR_ONLY, plan_on
from engine.wording.chances import quoted


class CategoriesAnalysis(Analysis[Categories, Shares]):
    title = "Categories"
    question = "Which outcome, and how often?"
    icon = "dice-5-outline"
    topic = Topic.NUMBER
    known_as = "survey, poll, market share, multinomial, Dirichlet, chi-squared goodness of fit"
    roles = ("category", "count", "unit", "date")
    priors = ("shares",)
    settings = (FOCUS, FUTURE, *QUESTION.settings)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        names = category_names(recipe)
        focus = Choice(FOCUS.key, FOCUS.label, {"": "The commonest"} | {name: name for name in names})
        observations = ObservationsInput([GRID, CategoryButtons(names)], [LAYOUT])
        return [
            Card("Before the data", [SharesPriorInput()]),
            Card("Observations", [observations, WordsInput([UNIT])]),
            Card("Your question", [SettingsInput([focus]), QUESTION, SettingsInput([INTERVAL])]),
            sampler_card(exact=True),
        ]

    def check(self, recipe: Recipe) -> Categories:
        return read_categories(recipe)

    def fit(self, problem: Categories) -> Shares:
        orderings = log_orderings(problem.effective_counts) if problem.observed.totals else 0.0
        return update_shares(problem.prior, problem.effective_counts, orderings)

    def as_model(self, problem: Categories, result: Shares) -> ModelText:
        return model_of(problem)

    def present(self, recipe: Recipe, given: Categories, fit: Fit[Shares]) -> Finding:
        shares = fit.result
        posterior = posterior_of(given.names, shares).with_draws(fit.sampling)
        focus = focus_of(recipe, given.names, shares)
        views = ShareViews(recipe, given, shares, list(posterior.marginals.values()), focus)
        own = views.summary(focus)
        question = QUESTION.read(recipe)
        seen = float(given.counts.sum())
        data = views.noun.counted(seen) if seen else "no observations"
        values = {Key("log_evidence"): shares.log_evidence, Key("log_bf_uneven"): views.log_bf_uneven}
        share = f"a share of {own.about} for {quoted(own.quantity.label)}"
        return Finding(
            headline=f"The share of {quoted(own.quantity.label)} is {own.about}, {own.likely}.",
            detail=detail(views, data),
            key_figures=key_figures(views),
            views=views.views(),
            advice=plan_on(share, own.likely) if seen else PRIOR_ONLY,
            checks=given.checks,
            prior_tests=prior_tests(given),
            posterior=posterior,
            as_prior=partial(carried_over, given) if seen else None,
            values=lambda: values | (question.values(own.quantity.belief) if question else {}),
            model="Multinomial likelihood",
            priors=f"Dirichlet on the shares, with {prior_words(given)}",
            data=data,
            method="closed form",
            rows_used=len(given.observed.codes),
            rows_skipped=given.observed.rows.skipped,
        )


ANALYSIS = CategoriesAnalysis()
