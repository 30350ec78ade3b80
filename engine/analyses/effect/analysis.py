"""The average effect of a treatment, adjusted for other columns."""

from collections.abc import Sequence
from functools import partial

from engine.analyses.effect.inputs import ADJUST, TREATED, TREATMENT
from engine.analyses.effect.model import EffectProblem, read_problem
from engine.analyses.effect.sentences import (
    adjusted_for,
    assumption,
    headline,
    overlap_notices,
    overlooked_notices,
    where_it_differs,
)
from engine.analyses.effect.views import balance_page, effect_page, overlap_page
from engine.bases.glm.base import Regressing
from engine.bases.glm.curve import curve_page, data_preview
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.groups import VARYING
from engine.bases.glm.inputs import DATED, FREQUENCY, GROUPS, ROLES, SETTINGS, chosen_names, form_inputs
from engine.bases.glm.linear import slots
from engine.bases.glm.odds import freedom_of, log_odds_of_score, normal_score
from engine.bases.glm.outcome import likely_family, outcome_roles
from engine.bases.glm.phrases import method
from engine.bases.sampled.base import drawn, method_card
from engine.bases.sampled.priors import priors_card
from engine.contract.cards import Card
from engine.contract.claims import Claim
from engine.contract.comparable import CHECK_SETTINGS
from engine.contract.finding import Finding, KeyFigure, View
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.contract.topics import Topic
from engine.decisions.evidence import convincing
from engine.formulas.keys import Key
from engine.inputs.observations import Layout, ObservationsInput
from engine.mcmc.snapshot import Snapshot
from engine.views.summary import Summary, key_figure
from engine.wording.nouns import ROW
from engine.wording.numbers import PERCENT, PLAIN, chance


class CausalEffect(Regressing[EffectProblem]):
    title = "Effect of a treatment"
    question = "Did the treatment make a difference?"
    icon = "scale-balance"
    topic = Topic.RELATION
    known_as = "causal inference, propensity score, matching, confounding, observational study, ATE"
    roles = (ROLES[0], TREATED.key, ADJUST.key, *ROLES[1:])
    stated_roles = (GROUPS.key, FREQUENCY.key)
    settings = (*SETTINGS, TREATMENT, *CHECK_SETTINGS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        names = [*chosen_names(recipe, TREATED.key), *chosen_names(recipe, ADJUST.key)]
        groups = chosen_names(recipe, GROUPS.key) if GROUPS.key in recipe.columns else []
        roles = [TREATED, *outcome_roles(recipe), ADJUST, GROUPS._replace(only_if_stated=True), DATED, FREQUENCY]
        return [
            Card("Observations", [ObservationsInput(layouts=[Layout("One row for each case", roles)])]),
            Card("Model", form_inputs(recipe, names, groups)),
            priors_card(recipe, slots(recipe, likely_family(recipe), names, groups, VARYING.read(recipe) or ())),
            method_card(),
        ]

    def check(self, recipe: Recipe) -> EffectProblem:
        return read_problem(recipe)

    def describe(self, recipe: Recipe, problem: EffectProblem, run: Snapshot) -> Finding:
        design = problem.design
        fitted = Fitted(problem, run, INTERVAL.read(recipe))
        balance = problem.balance
        unit = PERCENT if design.outcome.in_percent and not design.outcome.size_column else PLAIN
        adjusted = adjusted_for(design)
        effect = Summary(drawn(run, Key("effect"), "Adjusted effect" if adjusted else "Effect", unit), fitted.interval)
        views = [View("Effect", partial(effect_page, problem, effect))]
        if adjusted:
            views.append(View("Balance", partial(balance_page, balance)))
            views.append(View("Overlap", partial(overlap_page, balance, design.predictors[0])))
            along = max(design.predictors[1:], key=lambda each: (design.is_curved(each), each.continuous))
            views.append(View("Fitted curve", partial(curve_page, fitted, along)))
        clear = _is_clear(fitted)
        rising = effect.quantity.belief.sf(0)
        raw = balance.raw_difference
        return Finding(
            headline(problem, fitted, effect, clear),
            f"{where_it_differs(fitted)} {assumption(problem)}".strip(),
            [
                key_figure(effect, "The average over all rows of the outcome if treated, less if not."),
                KeyFigure(
                    "Raw difference",
                    effect.roughly(raw),
                    "The plain gap between the two means.",
                    "As seen, unadjusted",
                ),
                KeyFigure(
                    f"Chance that it is {'above' if rising >= 0.5 else 'below'} 0",
                    chance(max(rising, 1 - rising)).capitalize(),
                ),
            ],
            views,
            [*overlooked_notices(recipe, problem), *overlap_notices(problem)],
            claims=[Claim("effect")] if clear else [],
            posterior=Posterior({Key("effect"): effect.quantity, **fitted.quantities}),
            values=lambda: {Key("raw_difference"): raw},
            preview=partial(data_preview, design, design.predictors[0]),
            model=f"{method(design)}, with the effect averaged over all rows",
            data=f"{ROW.counted(len(design.rows.used))}, of which {int(balance.treated.sum()):,} were treated",
        )


def _is_clear(fitted: Fitted) -> bool:
    """By the average effect, against a prior that is scaled as for any slope."""
    design = fitted.design
    treatment = design.terms[0]
    score = normal_score(fitted.run.draws("effect").reshape(1, -1), freedom_of(design, treatment.factors[0]))
    error = fitted.run.draws(treatment.slope).std() * design.column(treatment).std()
    return convincing(log_odds_of_score(score, [error], design.outcome.level(design.modelled)[1]))


ANALYSIS = CausalEffect()
