"""An effect in words, with what it assumes."""

from functools import partial

from engine.analyses.effect.inputs import ADJUST
from engine.analyses.effect.model import EffectProblem
from engine.bases.glm.design import Design
from engine.beliefs.sampled import Sampled
from engine.contract.claims import Claim
from engine.contract.finding import Notice, Offer
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.views.summary import Summary
from engine.wording.amounts import amount, priced
from engine.wording.chances import quoted, shortened
from engine.wording.nouns import listed
from engine.wording.numbers import chance


def adjusted_for(design: Design) -> list[str]:
    return [each.name for each in design.predictors[1:]]


def claims(effect: Summary) -> list[Claim]:
    return [] if any(low <= 0 <= high for low, high in effect.region) else [Claim("effect")]


def headline(problem: EffectProblem, effect: Summary) -> str:
    outcome = problem.design.outcome
    belief = effect.quantity.belief
    unit = effect.quantity.unit
    clear = bool(claims(effect))
    falls = clear and effect.median < 0
    treatment = quoted(problem.treatment, 40)
    assert isinstance(belief, Sampled)
    size = Summary(
        Quantity("", Sampled(belief.as_drawn * (-1) ** falls * (100 if unit.percent else 1))), effect.interval
    )
    subject = f"the chance of {outcome.name}" if unit.percent else outcome.name
    change = f"{size.about} percentage points" if unit.percent else amount(size.about, outcome.column.unit)
    likely = priced(size.likely, outcome.column.unit)
    if not clear:
        return f"{treatment} has no clear effect: it changes {subject} by {change}, {likely}."
    return f"With {treatment}, {subject} is {change} {'lower' if falls else 'higher'}, {likely}."


def assumption(problem: EffectProblem) -> str:
    if not (adjusted := problem.design.predictors[1:]):
        return "Nothing is adjusted for. This is a causal effect only if the treatment was given as if at random."
    return (
        f"Adjusted for {listed([shortened(each.title, 30) for each in adjusted], 5)}. This is a causal effect only if "
        "nothing else sways both who is treated and the outcome, and the treatment did not change what is adjusted for."
    )


def overlooked_notices(recipe: Recipe, problem: EffectProblem) -> list[Notice]:
    if not (names := list(problem.overlooked)):
        return []
    text = (
        f"The treated also differ in {listed([*map(quoted, names)], 4)}, which may account for some of this. Adjust "
        "for what was settled before the treatment."
    )
    words = f"Adjust for {shortened(names[0], 24) if len(names) == 1 else 'these'}"
    return [Notice(text, Offer(words, partial(recipe.with_value, "columns", ADJUST.key, names)))]


def overlap_notices(problem: EffectProblem) -> list[Notice]:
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
