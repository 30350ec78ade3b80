"""The models in a comparison: that they are of the same observations, their prior probabilities, and their scores."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.checks.bridge import Evidence
from engine.checks.leave_one_out import LeaveOneOut
from engine.checks.remembered import kept_with
from engine.checks.work import Steps, between
from engine.contract.comparable import OWN, RIVALS, Rival
from engine.contract.recipe import Recipe
from engine.contract.settings import as_number
from engine.errors import InputError
from engine.figures.marks import Values
from engine.model.model import Model
from engine.views.checking.scores import CheckedRun
from engine.wording.chances import quoted
from engine.wording.nouns import ROW, listed
from engine.wording.numbers import PERCENT


class Scores(NamedTuple):
    """Text in place of a score is the reason why there is none."""

    leave_one_out: LeaveOneOut | str
    evidence: Evidence | str
    doubts: str
    reliable: bool


class Candidate(NamedTuple):
    name: str
    prior: float
    scores: Scores


def candidates(recipe: Recipe, own: CheckedRun, rivals: Sequence[Rival]) -> Steps[list[Candidate]]:
    """Every rival's observations are checked before any is sampled, so that a refusal comes at once."""
    priors = prior_probabilities(recipe, rivals)
    share = 1 / (len(rivals) + 1)
    found = []
    for rival in rivals:
        with _blaming(rival):
            yield from kept_with(own.run, (_vet, rival.key), partial(_vet, rival, own.model))
    for at, rival in enumerate(rivals):
        with _blaming(rival):
            steps = kept_with(own.run, rival.key, partial(_rival_scores, rival))
            scores = yield from between(at * share, (at + 1) * share, steps)
        found.append(Candidate(rival.recipe.name, priors[at + 1], scores))
    scores = yield from between(1 - share, 1, _scores(own))
    return [Candidate(recipe.name or "This model", priors[0], scores), *found]


@contextmanager
def _blaming(rival: Rival) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        message = f"{quoted(rival.recipe.name)} cannot be compared. {error.message}"
        raise InputError(message, field=f"{RIVALS.field}.{rival.recipe.id}") from error


def prior_probabilities(recipe: Recipe, rivals: Sequence[Rival]) -> Values:
    """Those left empty share what the others leave. If none is empty, they are scaled to add up to 1."""
    typed = RIVALS.read(recipe)
    names = {OWN: recipe.name} | {rival.recipe.id: rival.recipe.name for rival in rivals}
    priors = np.full(len(names), np.nan)
    for at, (key, name) in enumerate(names.items() if rivals else ()):
        if typed.get(key, "") != "":
            field = f"{RIVALS.field}.{key}"
            words = f"The prior probability of {quoted(name)}"
            priors[at] = as_number(typed[key], words, field)
            if not 0 < priors[at] <= 1:
                raise InputError(
                    f"{words} is {PERCENT.exact(priors[at])}. Enter one above 0%, up to 100%.", field=field
                )
    empty = np.isnan(priors)
    left = 1 - np.nansum(priors)
    if empty.any() and left < 1e-12:
        message = "The prior probabilities leave nothing for the models that have none. Lower them, or give each one."
        raise InputError(message, field=f"{RIVALS.field}.{OWN}")
    priors[empty] = left / max(empty.sum(), 1)
    return np.asarray(priors / priors.sum())


def _scores(checked: CheckedRun) -> Steps[Scores]:
    rows = yield from between(0, 0.7, checked.leave_one_out())
    evidence = yield from between(0.7, 1, checked.evidence())
    return Scores(rows, evidence, "" if isinstance(rows, str) else checked.doubts(rows), checked.run.converged)


def _vet(rival: Rival, own: Model) -> Steps[None]:
    yield 0.0
    require_same_observations(own, rival.model())


def _rival_scores(rival: Rival) -> Steps[Scores]:
    checked = CheckedRun.of((yield from between(0, 0.4, rival.fitted())))
    return (yield from between(0.4, 1, _scores(checked)))


def _digests(model: Model) -> dict[bytes, bool]:
    """Of each observed line's values, in order, with whether the model takes them as whole numbers."""
    observed = {line: np.stack(model.observed_values(line.name)) + 0.0 for line in model.observations}
    return {hashlib.sha256(values.tobytes()).digest(): line.distribution.discrete for line, values in observed.items()}


def require_same_observations(own: Model, other: Model) -> None:
    mine = _digests(own)
    theirs = _digests(other)
    rule = "Only models of the same observations can be compared"
    if not theirs:
        raise InputError(f"It observes nothing. {rule}.")
    if (rows := len(own.scored_rows)) != len(other.scored_rows):
        counts = f"It uses {ROW.counted(len(other.scored_rows))}, and this analysis {rows:,}"
        raise InputError(f"{counts}. {rule}: filter both to the same rows, with no needed cell missing.")
    if mine.keys() != theirs.keys() or len(own.observed) != len(other.observed):
        names = [listed([f'"{name}"' for name in model.observed]) for model in (other, own)]
        raise InputError(
            f"Its values of {names[0]} are not this one's {names[1]}. {rule}, in the same units and order."
        )
    if mine != theirs:
        raise InputError(
            "One model takes the values as whole numbers and the other as measurements, so their scores are on "
            "different scales. Use the same kind of distribution in both."
        )
