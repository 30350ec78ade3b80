"""An effect in words, with what it assumes."""

import re
from functools import partial

from engine.analyses.effect.inputs import ADJUST
from engine.analyses.effect.model import EffectProblem
from engine.bases.glm.design import Design
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.phrases import Spoken, difference_unit, sized, subject
from engine.beliefs.sampled import Sampled
from engine.contract.finding import Notice, Offer
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.figures.marks import Values
from engine.inputs.column_words import doing
from engine.tables.labels import meaning
from engine.views.summary import Summary
from engine.wording.chances import quoted, shortened
from engine.wording.names import mentioned
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import chance


def adjusted_for(design: Design) -> list[str]:
    return [each.name for each in design.predictors[1:]]


def _treatment(problem: EffectProblem) -> Spoken:
    title = problem.design.predictors[0].title
    if problem.label:
        label = problem.label.removeprefix(f"{title} = ")
        speaks = re.search(r"[^\W\d]{3}", label) and meaning(label) != "no"
        return Spoken(quoted(label if speaks else problem.label, 40))
    if deed := doing(title):
        return Spoken(deed)
    return Spoken("the treatment") if title.lower() in ("t", "treat", "treatment") else Spoken.of(title)


def _in_words(fitted: Fitted, draws: Values) -> tuple[str, str]:
    """An effect on rows of any size is for a whole row, so it is not in percentage points."""
    design = fitted.design
    unit = design.outcome.column.unit if design.outcome.size_column else difference_unit(design)
    in_points = design.outcome.in_percent and not design.outcome.size_column
    return sized(Summary(Quantity("", Sampled(draws * (100 if in_points else 1))), fitted.interval), unit)


def headline(problem: EffectProblem, fitted: Fitted, effect: Summary, clear: bool) -> str:
    design = problem.design
    outcome = Spoken.of(design.outcome.column.title) if design.outcome.size_column else subject(design)
    treatment = _treatment(problem)
    one_sided = clear or not any(low <= 0 <= high for low, high in effect.region)
    falls = one_sided and effect.median < 0
    verb = "lower" if falls else "raise"
    about, likely = _in_words(fitted, fitted.run.draws("effect") * (-1 if falls else 1))
    if not one_sided:
        return capitalised(f"{treatment.does('have')} no clear effect on {outcome.words}: {about}, {likely}.")
    if not clear:
        return capitalised(f"{treatment.words} may {verb} {outcome.words} by {about}, but that could still be chance.")
    return capitalised(f"{treatment.does(verb)} {outcome.words} by {about}, {likely}.")


def where_it_differs(fitted: Fitted) -> str:
    """The smallest and the largest effect among kinds of row, if they clearly differ."""
    changes = sorted(
        (change for change in fitted.problem.changes if change.stratum),
        key=lambda change: fitted.run.draws(change.name).mean(),
    )
    if not changes or not (least := changes[0].stratum):
        return ""
    most = [change for change in changes if change.stratum and change.stratum.predictor is least.predictor][-1]
    low, high = (fitted.run.draws(change.name) for change in (changes[0], most))
    if (high > low).mean() < 0.995 or most.stratum is None:
        return ""
    sizes = [_in_words(fitted, draws)[0] for draws in (low, high)]
    return f"That is an average: it is {sizes[0]} where {least.words}, and {sizes[1]} where {most.stratum.words}."


def assumption(problem: EffectProblem) -> str:
    if not (adjusted := problem.design.predictors[1:]):
        return "Nothing is adjusted for. This is a causal effect only if the treatment was given as if at random."
    return (
        f"Adjusted for {listed([mentioned(each.title, 30) for each in adjusted], 5)}. This is a causal effect only if "
        "nothing else sways both who is treated and the outcome, and the treatment did not change what is adjusted for."
    )


def overlooked_notices(recipe: Recipe, problem: EffectProblem) -> list[Notice]:
    if not (names := list(problem.overlooked)):
        return []
    text = (
        f"The treated also differ in {listed([*map(mentioned, names)], 4)}, which may account for some of this. Adjust "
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
            f"other side of the treatment, mainly by {listed([*map(mentioned, balance.most_unlike)])}. For them, the "
            "effect is a guess from the model's shape. Filter the rows to the range that both sides share."
        )
    ]
