"""A regression's columns, effects and model in words."""

import re
from typing import NamedTuple

from engine.bases.glm.design import Design
from engine.bases.glm.families import LOGIT
from engine.bases.glm.predictors import Factor, Predictor
from engine.inputs.column_words import doing, is_plural
from engine.views.summary import Summary
from engine.wording.amounts import amount, priced, with_unit
from engine.wording.chances import shortened
from engine.wording.names import LONGEST_NAME, mentioned, spaced
from engine.wording.nouns import Noun, listed
from engine.wording.numbers import PERCENT, PLAIN, Unit, plain

_WORDS = re.compile(r"[A-Za-z][a-z]{2,}(?: (?:[a-z]{3,}|of|in|on|to|at|up)){0,3}")
_VERBAL = re.compile(r"\w+[^e]ed\b.*|(?:is|has|was) .*|won|lost|left|sold|paid|bought|late|active")
_GROUPS = Noun("group", "groups")


class Spoken(NamedTuple):
    """A column's name for the middle of a sentence. One that is not plain words is no `noun`."""

    words: str
    noun: bool = False
    plural: bool = False

    @classmethod
    def of(cls, title: str) -> "Spoken":
        words = spaced(title).lower()
        if not _WORDS.fullmatch(spaced(title)) or _VERBAL.fullmatch(words) or len(words) > LONGEST_NAME:
            return cls(mentioned(title))
        return cls(words, True, is_plural(words))

    def does(self, verb: str) -> str:
        """With the verb, given in the plural, that agrees with it."""
        return f"{self.words} {verb if self.plural else {'are': 'is', 'have': 'has'}.get(verb, verb + 's')}"


def subject(design: Design) -> Spoken:
    """What the model expects: the outcome, its chance, or its rate."""
    outcome = design.outcome
    spoken = Spoken(outcome.name) if outcome.success else Spoken.of(outcome.column.title)
    if design.family.link is LOGIT:
        deed = "" if outcome.success else doing(outcome.column.title)
        return Spoken(f"the chance of {deed or spoken.words}", True)
    if outcome.size_column:
        return spoken._replace(words=f"{spoken.words} per {_size(design)}")
    return spoken


def _size(design: Design) -> str:
    assert design.outcome.size_column is not None
    spoken = Spoken.of(design.outcome.size_column.title)
    return Noun.of(spoken.words).one if spoken.plural else f"unit of {spoken.words}"


def _outcome_label(design: Design) -> str:
    outcome = design.outcome
    deed = doing(outcome.column.title) if design.family.link is LOGIT else ""
    return shortened(outcome.success or deed or spaced(outcome.column.title), LONGEST_NAME)


def mean_name(design: Design) -> tuple[str, Unit]:
    """The same for an axis."""
    outcome = design.outcome
    name = _outcome_label(design)
    if design.family.link is LOGIT:
        return f"Chance of {name}", PERCENT
    if outcome.in_percent:
        return name, PERCENT
    if _in_steps(design):
        first, *_, last = outcome.steps
        return f"{name} (1 is {shortened(first, 16)}, {len(outcome.steps)} is {shortened(last, 16)})", PLAIN
    return with_unit(name, outcome.column.unit) + (f" per {_size(design)}" if outcome.size_column else ""), PLAIN


def _in_steps(design: Design) -> bool:
    return bool(design.outcome.steps) and design.outcome.column.kind == "text"


def difference_unit(design: Design) -> str:
    if design.outcome.in_percent:
        return "percentage points"
    return "steps" if _in_steps(design) else design.outcome.column.unit


def difference_name(design: Design) -> str:
    """For an axis."""
    name = _outcome_label(design)
    if design.family.link is LOGIT:
        return f"Difference in the chance of {name} (percentage points)"
    if design.outcome.in_percent or _in_steps(design):
        return f"Difference in {with_unit(name, difference_unit(design))}"
    return f"Difference in {mean_name(design)[0]}"


def sized(size: Summary, unit: str) -> tuple[str, str]:
    """Such as "about €64" and "very likely between €50 and €78"."""
    return amount(size.about, unit), priced(size.likely, unit)


def clause(factor: Factor) -> str:
    """The change that an effect is of, to end a sentence."""
    predictor = factor.predictor
    spoken = Spoken.of(predictor.title)
    if predictor.kind == "date":
        return "a day" if predictor.step == 1 else f"every {plain(predictor.step)} days"
    if predictor.choices:
        if predictor.kind == "yes_no" and spoken.noun:
            return f"with {spoken.words} than without"
        chosen, first = (shortened(predictor.choices[level], 30) for level in (factor.level or 1, 0))
        return f"where {spoken.does('are')} {chosen} rather than {first}"
    return _each_step(predictor, spoken)


def _each_step(predictor: Predictor, spoken: Spoken) -> str:
    step, unit = predictor.step, predictor.column.unit
    if spoken.plural and not unit and (predictor.values % 1 == 0).all():
        return (
            f"for each extra {Noun.of(spoken.words).one}"
            if step == 1
            else f"for every {plain(step)} more {spoken.words}"
        )
    the = "the " if spoken.noun and not spoken.plural else ""
    return f"for each {predictor.step_words(unit)} added to {the}{spoken.words}"


def method(design: Design) -> str:
    """For a methods paragraph. The checks add their own remedies to it."""
    text = f"{design.family.method} of {design.outcome.success or design.outcome.column.name}"
    if sources := list(dict.fromkeys(term.source for term in design.terms)):
        text += f" on {listed(sources, 30)}"
    if design.stated_curves:
        text += f", with penalised splines for {listed([each.name for each in design.stated_curves])}"
    for groups in (each for each in design.groups if each.origin == "stated"):
        slopes = f" and correlated slopes of {listed([each.name for each in groups.stated])}" if groups.stated else ""
        text += f", with varying intercepts{slopes} for {_GROUPS.counted(len(groups.labels.names))} of {groups.name}"
    return text
