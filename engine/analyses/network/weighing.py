"""How far each piece of evidence moved the answer, and whether the pieces conflict."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from engine.analyses.network.evidence import EvidencePiece
from engine.analyses.network.fit import NodeBeliefs, refusing_dense
from engine.analyses.network.graph import NodeError
from engine.analyses.network.question import Suspect
from engine.beliefs.arrays import Array

_CONFLICT = math.log(3)


class Weight(NamedTuple):
    """The suspect's chance `without` this piece, and then the piece's own chances."""

    piece: EvidencePiece
    without: float
    log_chance: float
    log_chance_given_rest: float

    @property
    def log_surprise(self) -> float:
        return self.log_chance - self.log_chance_given_rest


def _log_chances(beliefs: NodeBeliefs) -> Array:
    """Of each piece by itself."""
    with refusing_dense(beliefs.compiled):
        prior = beliefs.inference.prior
    return np.log([each.likelihood @ prior.of(each.node)[:, 0] for each in beliefs.seen])


def weights(beliefs: NodeBeliefs, suspect: Suspect) -> list[Weight]:
    """Of what was seen, with whatever was set staying so."""
    if not beliefs.seen:
        return []
    without = beliefs.under([{each.node: np.ones(len(each.likelihood))} for each in beliefs.seen], [suspect.node])
    columns = (
        without.of(suspect.node)[suspect.state],
        _log_chances(beliefs),
        beliefs.log_evidence - without.log_evidence,
    )
    rows = np.column_stack(columns).tolist()
    return [Weight(each.piece, *row) for each, row in zip(beliefs.seen, rows, strict=True)]


def alone(beliefs: NodeBeliefs, suspect: Suspect) -> dict[str, float]:
    """The suspect's chance with each piece by itself, under the name of that piece's node."""
    cases = [{each.node: each.likelihood} for each in beliefs.seen]
    with refusing_dense(beliefs.compiled):
        chances = beliefs.inference.marginals({}, cases, [suspect.node]).of(suspect.node)[suspect.state]
    return {each.piece.node: chance for each, chance in zip(beliefs.seen, chances.tolist(), strict=True)}


def conflicts_overall(beliefs: NodeBeliefs) -> bool:
    """Whether the pieces are rarer together than unrelated ones would be (Jensen and others, 1990)."""
    with suppress(NodeError):
        if len(beliefs.seen) > 1 and beliefs.before is not None:
            return bool(_log_chances(beliefs).sum() - beliefs.log_evidence >= _CONFLICT)
    return False


def conflicting(beliefs: NodeBeliefs, weighed: Sequence[Weight]) -> list[EvidencePiece]:
    """If there is a conflict, the pieces that the rest make least likely.

    Many that agree would hide one that does not, so each is also set against the rest, allowing for their number.
    """
    if len(weighed) < 2:
        return []
    worst = max(each.log_surprise for each in weighed)
    if worst - math.log(len(weighed) / 2) < _CONFLICT and not conflicts_overall(beliefs):
        return []
    ranked = sorted(weighed, key=lambda each: -round(each.log_surprise, 9))
    return [each.piece for each in ranked if each.log_surprise >= min(worst / 2, worst)]
