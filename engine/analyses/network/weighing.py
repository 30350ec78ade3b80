"""How far each piece of evidence moved the answer, and whether the pieces conflict."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.analyses.network.evidence import Piece
from engine.analyses.network.fit import Beliefs, refusing_dense
from engine.analyses.network.question import Suspect

_CONFLICT = math.log(3)


class Weight(NamedTuple):
    """The suspect's chance `without` this piece, and then the piece's own chances."""

    piece: Piece
    without: float
    log_chance: float
    log_chance_given_rest: float

    @property
    def log_surprise(self) -> float:
        return self.log_chance - self.log_chance_given_rest


class Conflict(NamedTuple):
    """`pieces` are those that the rest make least likely. `log_ratio` is how much rarer than chance that is."""

    pieces: Sequence[Piece]
    log_ratio: float


def weights(beliefs: Beliefs, suspect: Suspect) -> list[Weight]:
    """Of what was seen, with whatever was set staying so."""
    if not beliefs.seen:
        return []
    without = beliefs.under([{each.node: np.ones(len(each.likelihood))} for each in beliefs.seen], [suspect.node])
    with refusing_dense(beliefs.compiled):
        prior = beliefs.inference.prior
    columns = (
        without.of(suspect.node)[suspect.state],
        np.log([each.likelihood @ prior.of(each.node)[:, 0] for each in beliefs.seen]),
        beliefs.log_evidence - without.log_evidence,
    )
    rows = np.column_stack(columns).tolist()
    return [Weight(each.piece, *row) for each, row in zip(beliefs.seen, rows, strict=True)]


def alone(beliefs: Beliefs, suspect: Suspect) -> dict[str, float]:
    """The suspect's chance with each piece by itself, under the name of that piece's node."""
    cases = [{each.node: each.likelihood} for each in beliefs.seen]
    with refusing_dense(beliefs.compiled):
        chances = beliefs.inference.marginals({}, cases, [suspect.node]).of(suspect.node)[suspect.state]
    return {each.piece.node: chance for each, chance in zip(beliefs.seen, chances.tolist(), strict=True)}


def conflict(beliefs: Beliefs, weighed: Sequence[Weight]) -> Conflict | None:
    """Pieces conflict if they are rarer together than unrelated ones would be (Jensen and others, 1990).

    Many that agree would hide one that does not, so each is also set against the rest, allowing for their number.
    """
    if len(weighed) < 2:
        return None
    overall = sum(each.log_chance for each in weighed) - beliefs.log_evidence
    worst = max(each.log_surprise for each in weighed)
    if max(overall, worst - math.log(len(weighed) / 2)) < _CONFLICT:
        return None
    ranked = sorted(weighed, key=lambda each: -round(each.log_surprise, 9))
    return Conflict([each.piece for each in ranked if each.log_surprise >= min(worst / 2, worst)], max(overall, worst))
