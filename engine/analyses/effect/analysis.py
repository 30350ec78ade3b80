"""The average effect of a treatment, adjusted for other columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from engine.analyses.effect.balance import Balance
from engine.analyses.effect.views import balance_page, overlap_page
from engine.bases.glm.cautions import cautions
from engine.bases.glm.curve import data_preview
from engine.bases.glm.design import Design, chosen_names, design_of
from engine.bases.glm.families import FAMILY, IDENTITY
from engine.bases.glm.fitted import Fitted, maximum_likelihood_estimates
from engine.bases.glm.linear import PRIOR_KEYS, Linear, Writer, slots
from engine.bases.glm.outcome import SUCCESS, family_choice, likely_family, outcome_roles, read_outcome, yes_or_no
from engine.bases.sampled.base import Guided, drawn, method_card
from engine.bases.sampled.priors import priors_card
from engine.bases.sampled.script import roles_of
from engine.beliefs.sampled import Sampled
from engine.contract.cards import Card
from engine.contract.claims import Claim
from engine.contract.comparable import CHECK_SETTINGS
from engine.contract.finding import Finding, KeyFigure, Notice, Offer, Page, Picks, View
from engine.contract.posterior import Posterior, Quantity
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL, Labels
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Role as MarkRole
from engine.figures.marks import Rule
from engine.formulas.keys import Key
from engine.formulas.parser import quote_name
from engine.inputs.entries import Layout, ObservationsInput, Role
from engine.inputs.fields import SettingsInput
from engine.mcmc.snapshot import Snapshot
from engine.views.density import belief_marks, height_axis, plot_range, readout
from engine.views.summary import Summary, key_figure
from engine.wording.chances import quoted, shortened
from engine.wording.nouns import ROW, listed
from engine.wording.numbers import PERCENT, PLAIN, chance

TREATMENT = Labels("treatment", "Treated when it is")
_TREATED = Role("treated", "Treated", ("yes_no", "text"), success_option=TREATMENT.key, success_label=TREATMENT.label)
_ADJUST = Role("adjust_for", "Adjust for", ("number", "yes_no", "text"), optional=True, several=True)


@dataclass(frozen=True, eq=False)
class EffectProblem(Linear):
    treatment: str
    balance: Balance
    overlooked: Sequence[str]  # columns that might need adjusting for, until the user has chosen


class Effect(Guided[EffectProblem]):
    title = "Effect of a treatment"
    question = "Did the treatment make a difference?"
    icon = "scale-balance"
    roles = ("outcome", "treated", "adjust_for", "trials", "exposure")
    priors = PRIOR_KEYS
    settings = (FAMILY, SUCCESS, TREATMENT, *CHECK_SETTINGS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        names = [*chosen_names(recipe, "treated"), *chosen_names(recipe, "adjust_for")]
        layout = Layout("One row for each case", [_TREATED, *outcome_roles(recipe), _ADJUST])
        return [
            Card("Observations", [ObservationsInput(layouts=[layout])]),
            Card("Model", [SettingsInput([family_choice(recipe)])]),
            priors_card(recipe, slots(recipe, likely_family(recipe), names)),
            method_card(),
        ]

    def check(self, recipe: Recipe) -> EffectProblem:
        roles = roles_of(recipe)
        outcome, column = read_outcome(recipe, roles), roles.column("treated")
        treated, label = yes_or_no(roles, "treated", TREATMENT.read(recipe), TREATMENT)
        design = design_of(roles, outcome, "adjust_for", [("treated", treated)])
        writer, slope = Writer(recipe, roles, design), quote_name(design.terms[0].slope)
        effect = slope
        if outcome.family.link is not IDENTITY:
            given = writer.script.numbers(column, treated, "as 0 or 1")
            both = (
                writer.expected(f"linear + {slope} * (1 - {given})"),
                writer.expected(f"linear - {slope} * {given}"),
            )
            effect = f"mean({both[0]} - {both[1]})"
        writer.script.section("The outcome if treated less if not, averaged over all rows", [f"effect = {effect}"])
        balance, chosen = Balance(design), _ADJUST.key in recipe.columns or len(design.predictors) > 1
        overlooked = [] if chosen else balance.unlike_in(roles.table)
        return EffectProblem(
            **vars(writer.finish()), treatment=label or column.name, balance=balance, overlooked=overlooked
        )

    def maximum_likelihood(self, problem: EffectProblem, run: Snapshot) -> Mapping[str, tuple[float, float]]:
        return maximum_likelihood_estimates(problem, run)

    def describe(self, recipe: Recipe, problem: EffectProblem, run: Snapshot) -> Finding:
        design, fitted, balance = problem.design, Fitted(problem, run, INTERVAL.read(recipe)), problem.balance
        unit, adjusted = PERCENT if design.outcome.family.key == "bernoulli" else PLAIN, _adjusted(design)
        effect = Summary(drawn(run, Key("effect"), "Adjusted effect" if adjusted else "Effect", unit), fitted.interval)
        views = [View("Effect", partial(_effect_page, problem, effect))]
        views += [
            View("Balance", partial(balance_page, balance)),
            View("Overlap", partial(overlap_page, balance)),
        ] * bool(adjusted)
        rising, raw = effect.quantity.belief.sf(0), balance.raw_difference
        return Finding(
            _headline(problem, effect),
            _assumption(problem),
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
            [*_overlooked_notices(recipe, problem), *_overlap_notices(problem), *cautions(recipe, fitted)],
            claims=_claims(effect),
            allowed_for=design.outcome.family.allows_for,
            posterior=Posterior({Key("effect"): effect.quantity, **fitted.quantities}),
            values=lambda: {Key("raw_difference"): raw},
            preview=partial(data_preview, design, design.predictors[0]),
            model=f"{design.outcome.family.method} of {design.outcome.column.name} on "
            f"{listed([problem.treatment, *adjusted], 30)}, with the effect averaged over all rows",
            data=f"{ROW.counted(len(design.rows.used))}, of which {int(balance.treated.sum()):,} were treated",
        )


def _adjusted(design: Design) -> list[str]:
    return [each.name for each in design.predictors[1:]]


def _claims(effect: Summary) -> list[Claim]:
    return [] if any(low <= 0 <= high for low, high in effect.region) else [Claim("effect")]


def _headline(problem: EffectProblem, effect: Summary) -> str:
    outcome, belief, unit = problem.design.outcome, effect.quantity.belief, effect.quantity.unit
    clear = bool(_claims(effect))
    falls, treatment = clear and effect.median < 0, quoted(problem.treatment, 40)
    assert isinstance(belief, Sampled)
    size = Summary(
        Quantity("", Sampled(belief.as_drawn * (-1) ** falls * (100 if unit.percent else 1))), effect.interval
    )
    subject = f"the chance of {outcome.name}" if unit.percent else outcome.name
    change = f"{size.about}{' percentage points' * unit.percent}"
    if not clear:
        return f"{treatment} has no clear effect: it changes {subject} by {change}, {size.likely}."
    return f"With {treatment}, {subject} is {change} {'lower' if falls else 'higher'}, {size.likely}."


def _assumption(problem: EffectProblem) -> str:
    if not (adjusted := _adjusted(problem.design)):
        return "Nothing is adjusted for. This is a causal effect only if the treatment was given as if at random."
    return (
        f"Adjusted for {listed([shortened(name, 30) for name in adjusted], 5)}. This is a causal effect only if "
        "nothing else sways both who is treated and the outcome, and the treatment did not change what is adjusted for."
    )


def _overlooked_notices(recipe: Recipe, problem: EffectProblem) -> list[Notice]:
    if not (names := list(problem.overlooked)):
        return []
    text = (
        f"The treated also differ in {listed([*map(quoted, names)], 4)}, which may account for some of this. Adjust "
        "for what was settled before the treatment."
    )
    words = f"Adjust for {shortened(names[0], 24) if len(names) == 1 else 'these'}"
    return [Notice(text, Offer(words, partial(recipe.with_value, "columns", _ADJUST.key, names)))]


def _overlap_notices(problem: EffectProblem) -> list[Notice]:
    balance = problem.balance
    if not balance.poor_overlap:
        return []
    return [
        Notice(
            f"Overlap is poor: {chance(balance.unmatched, certain=True)} of the rows have hardly any like them on the "
            f"other side of the treatment, mainly by {listed([*map(quoted, balance.most_unlike)])}. For them, the "
            "effect is a guess from the model's shape. Filter the rows to the range that both sides share."
        )
    ]


def _effect_page(problem: EffectProblem, effect: Summary, _: Picks) -> Page:
    raw, (low, high) = problem.balance.raw_difference, plot_range([effect.quantity.belief])
    outcome = shortened(problem.design.outcome.success or problem.design.outcome.column.name, 40)
    label = f"Difference in {'the chance of ' * effect.quantity.unit.percent}{outcome}"
    across = Axis.around(min(low, raw, 0), max(high, raw, 0), label, effect.quantity.unit, margin=0.08)
    marks = belief_marks(effect, across.low, across.high, effect.quantity.label)
    marks.append(Rule("none", 0, role=MarkRole.GUIDE, label="No effect"))
    marks.append(Rule("raw", raw, role=MarkRole.DATA, label=f"Raw difference: {effect.roughly(raw)}"))
    caption = "The belief about the average effect, beside the plain difference between treated and untreated rows."
    panel = Panel(across, height_axis(marks, across.low, across.high), marks, readout=readout(effect))
    return Page(Figure([panel], caption), caption=caption)


ANALYSIS = Effect()
