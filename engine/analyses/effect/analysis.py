"""The average effect of a treatment, adjusted for other columns."""

from collections.abc import Mapping, Sequence
from functools import partial

from engine.analyses.effect.inputs import ADJUST, TREATED, TREATMENT
from engine.analyses.effect.model import EffectProblem, read_problem
from engine.analyses.effect.sentences import (
    adjusted_for,
    assumption,
    claims,
    headline,
    overlap_notices,
    overlooked_notices,
)
from engine.analyses.effect.views import balance_page, effect_page, overlap_page
from engine.bases.glm.cautions import cautions
from engine.bases.glm.curve import data_preview
from engine.bases.glm.design import chosen_names
from engine.bases.glm.families import FAMILY
from engine.bases.glm.fitted import Fitted, maximum_likelihood_estimates
from engine.bases.glm.linear import PRIOR_KEYS, slots
from engine.bases.glm.outcome import SUCCESS, family_choice, likely_family, outcome_roles
from engine.bases.sampled.base import Guided, drawn, method_card
from engine.bases.sampled.priors import priors_card
from engine.contract.cards import Card
from engine.contract.comparable import CHECK_SETTINGS
from engine.contract.finding import Finding, KeyFigure, View
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.formulas.keys import Key
from engine.inputs.entries import Layout, ObservationsInput
from engine.inputs.fields import SettingsInput
from engine.mcmc.snapshot import Snapshot
from engine.views.summary import Summary, key_figure
from engine.wording.nouns import ROW, listed
from engine.wording.numbers import PERCENT, PLAIN, chance


class Effect(Guided[EffectProblem]):
    title = "Effect of a treatment"
    question = "Did the treatment make a difference?"
    icon = "scale-balance"
    roles = ("outcome", "treated", "adjust_for", "trials", "exposure")
    priors = PRIOR_KEYS
    settings = (FAMILY, SUCCESS, TREATMENT, *CHECK_SETTINGS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        names = [*chosen_names(recipe, "treated"), *chosen_names(recipe, "adjust_for")]
        layout = Layout("One row for each case", [TREATED, *outcome_roles(recipe), ADJUST])
        return [
            Card("Observations", [ObservationsInput(layouts=[layout])]),
            Card("Model", [SettingsInput([family_choice(recipe)])]),
            priors_card(recipe, slots(recipe, likely_family(recipe), names)),
            method_card(),
        ]

    def check(self, recipe: Recipe) -> EffectProblem:
        return read_problem(recipe)

    def maximum_likelihood(self, problem: EffectProblem, run: Snapshot) -> Mapping[str, tuple[float, float]]:
        return maximum_likelihood_estimates(problem, run)

    def describe(self, recipe: Recipe, problem: EffectProblem, run: Snapshot) -> Finding:
        design = problem.design
        fitted = Fitted(problem, run, INTERVAL.read(recipe))
        balance = problem.balance
        unit = PERCENT if design.outcome.family.key == "bernoulli" else PLAIN
        adjusted = adjusted_for(design)
        effect = Summary(drawn(run, Key("effect"), "Adjusted effect" if adjusted else "Effect", unit), fitted.interval)
        views = [View("Effect", partial(effect_page, problem, effect))]
        if adjusted:
            views.append(View("Balance", partial(balance_page, balance)))
            views.append(View("Overlap", partial(overlap_page, balance)))
        rising = effect.quantity.belief.sf(0)
        raw = balance.raw_difference
        return Finding(
            headline(problem, effect),
            assumption(problem),
            [
                key_figure(effect, "The average over all rows of the outcome if treated, less if not."),
                KeyFigure(
                    "Raw difference", effect.roughly(raw), "The treated rows' mean less the others', unadjusted."
                ),
                KeyFigure(
                    f"Chance that it is {'above' if rising >= 0.5 else 'below'} 0",
                    chance(max(rising, 1 - rising)).capitalize(),
                ),
            ],
            views,
            [*overlooked_notices(recipe, problem), *overlap_notices(problem), *cautions(recipe, fitted)],
            claims=claims(effect),
            allowed_for=design.outcome.family.allows_for,
            posterior=Posterior({Key("effect"): effect.quantity, **fitted.quantities}),
            values=lambda: {Key("raw_difference"): raw},
            preview=partial(data_preview, design, design.predictors[0]),
            model=f"{design.outcome.family.method} of {design.outcome.column.name} on "
            f"{listed([problem.treatment, *adjusted], 30)}, with the effect averaged over all rows",
            data=f"{ROW.counted(len(design.rows.used))}, of which {int(balance.treated.sum()):,} were treated",
        )


ANALYSIS = Effect()
