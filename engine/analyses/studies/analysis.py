"""What do earlier results say together? A random-effects meta-analysis, and the prior that it gives for the next."""

from collections.abc import Sequence
from functools import partial

from engine.analyses.studies import inputs, views
from engine.analyses.studies.conflict import prior_tests
from engine.analyses.studies.fit import MEAN, NEW, POOLED, SPREAD, Pooled, StudiesProblem, effect_key
from engine.analyses.studies.inputs import KIND, LEAVE_OUT, LEVEL_GIVEN, STUDY_WORD
from engine.analyses.studies.kinds import ROLE_KEYS, Destination
from engine.analyses.studies.priors import pooled_unit, prior_inputs, read_problem
from engine.analyses.studies.sentences import Synthesis
from engine.contract.analysis import Analysis, Fit, ModelText
from engine.contract.cards import Card
from engine.contract.finding import Finding, Notice, Offer, View
from engine.contract.links import Link
from engine.contract.posterior import Posterior, Quantity
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.contract.topics import Topic
from engine.formulas.keys import Key
from engine.inputs.fields import SettingsInput, WordsInput
from engine.inputs.kinds import prior_card
from engine.inputs.sampling import sampler_card
from engine.wording.advice import plan_on
from engine.wording.chances import quoted
from engine.wording.nouns import capitalised

_TABS = {"Forest": views.forest, "Leave one out": views.leave_one_out, "Funnel": views.funnel}


class EarlierStudies(Analysis[StudiesProblem, Pooled]):
    title = "Earlier studies"
    question = "What do earlier results say together?"
    icon = "book-open-page-variant-outline"
    topic = Topic.CHOICE
    known_as = "meta-analysis, systematic review, forest plot, pooling, random effects, heterogeneity"
    roles = ("study", *ROLE_KEYS)
    priors = ("mean", "spread")
    settings = (KIND, LEVEL_GIVEN, LEAVE_OUT)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        mean, spread = prior_inputs(recipe)
        results = [
            SettingsInput([KIND]),
            inputs.observations_input(recipe),
            *([SettingsInput([LEVEL_GIVEN])] if inputs.asks_for_level(recipe) else []),
        ]
        return [
            Card("Earlier results", results),
            Card("Which to include", [inputs.included_input(recipe)]),
            prior_card("Prior: the spread", spread),
            prior_card("Prior: the average", mean),
            Card("Wording", [WordsInput([STUDY_WORD]), SettingsInput([INTERVAL])], _wording_summary),
            sampler_card(exact=True),
        ]

    def fit_depends_on(self, recipe: Recipe) -> str:
        """Rows with no name are named after the user's word."""
        return inputs.study_noun(recipe).one

    def check(self, recipe: Recipe) -> StudiesProblem:
        return read_problem(recipe)

    def settled(self, recipe: Recipe, problem: StudiesProblem) -> Recipe:
        """So that the window shows the kind, and a prior that is stated later is on its scale."""
        return KIND.write(recipe, "ratio") if inputs.taken_as_ratios(recipe) else recipe

    def fit(self, problem: StudiesProblem) -> Pooled:
        return problem.fit()

    def as_model(self, problem: StudiesProblem, result: Pooled) -> ModelText:
        return problem.model()

    def present(self, recipe: Recipe, problem: StudiesProblem, fit: Fit[Pooled]) -> Finding:
        studies = problem.studies
        kind = studies.kind
        exact = Posterior(_quantities(recipe, fit.result), fit.result.joint_draws)
        found = Synthesis(recipe, fit.result, exact.with_draws(fit.sampling))
        onward = kind.destination
        return Finding(
            found.headline,
            found.detail,
            key_figures=found.key_figures(),
            views=[View(name, partial(page, found)) for name, page in _TABS.items()],
            warnings=_warnings(found),
            offers=[Offer(onward.label, partial(_with_new_as_prior, recipe, onward))] if onward else [],
            advice=plan_on(f"{found.new.about} for a new {found.noun.one}", found.new.likely),
            posterior=found.posterior,
            prior_tests=prior_tests(recipe, fit.result, exact),
            model=f"{kind.likelihood}, with each {kind.pooled_on or kind.noun} drawn from one Normal (random effects)",
            priors=f"{problem.mean_prior.text(4)} on its mean and {problem.spread_prior.text(4)} on its spread",
            data=found.noun.counted(len(studies.names)),
            method="quadrature",
            rows_used=len(studies.names),
            rows_skipped=studies.rows.skipped,
            scaled_priors=problem.stated_spread is None,
        )


def _wording_summary(recipe: Recipe) -> str:
    return capitalised(inputs.study_noun(recipe).many)


def _quantities(recipe: Recipe, found: Pooled) -> dict[Key, Quantity]:
    kind = found.kind
    noun = inputs.study_noun(recipe)
    unit = pooled_unit(kind)
    quantities = {POOLED: Quantity(f"Average {kind.noun}", found.pooled, kind.unit)} if kind.pooled_on else {}
    quantities |= {
        MEAN: Quantity(f"Average {kind.pooled_on or kind.noun}", found.effects.mean, unit),
        NEW: Quantity(f"A new {noun.one}", found.new, kind.unit),
        SPREAD: Quantity(f"Spread between {noun.many}", found.effects.spread, unit),
    }
    for name, belief in zip(found.problem.studies.names, found.shrunken, strict=True):
        quantities[effect_key(name)] = Quantity(f"{capitalised(kind.noun)} in {name}", belief, kind.unit)
    return quantities


def _warnings(found: Synthesis) -> list[Notice]:
    notices = [Notice(text)] if (text := views.lopsided(found)) else []
    if name := found.studies.outlier:
        text = (
            f"{quoted(name)} lies far from all the rest, which widens every range. Check it for a slip or other units."
        )
        left_out = [*(LEAVE_OUT.read(found.recipe) or ()), name]
        notices.append(Notice(text, Offer("Leave it out", partial(LEAVE_OUT.write, found.recipe, left_out))))
    if found.studies.look_like_ratios:
        text = "These intervals reach further up than down, as those of ratios do. Ratios are pooled differently."
        notices.append(Notice(text, Offer("Treat them as ratios", partial(KIND.write, found.recipe, "ratio"))))
    return notices


def _with_new_as_prior(recipe: Recipe, onward: Destination) -> Recipe:
    name = f"Next {inputs.study_noun(recipe).one}"
    link = Link(recipe.id, str(NEW))
    return Recipe(onward.analysis, name, priors={onward.prior: link.stored}, sources={recipe.id: recipe})


ANALYSIS = EarlierStudies()
