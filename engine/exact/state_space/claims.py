"""Which incidents are clear enough to claim."""

from collections.abc import Sequence

import numpy as np

from engine.beliefs.odds import ODDS_TO_CLAIM
from engine.exact.state_space.outline import corners
from engine.exact.state_space.posterior import StatePosterior
from engine.exact.state_space.results import Incident
from engine.exact.state_space.search import TURN, allowed_slots
from engine.exact.state_space.structures import short_stretch
from engine.figures.marks import Values

_LEAST_ODDS = {"step": 3, "turn": 3, "outlier": ODDS_TO_CLAIM}
_LEAST_ODDS_IF_RESTLESS = 20
_USUAL = 0.9  # the quantile of a stretch's move that a change must be well beyond
_BEYOND = 2.0


def claimed(listed: Sequence[Incident], posterior: StatePosterior, level: Values) -> list[Incident]:
    """`level` is as it is reported, on the working scale.

    A restless level, which soon moves by more than the noise, also lurches now and then. There a change needs longer
    odds, and must be well beyond what any short stretch brings.
    """
    kept = [incident for incident in listed if incident.log_odds > np.log(_LEAST_ODDS[incident.kind])]
    if not posterior.weighed.structure.is_restless(len(level)):
        return kept
    kept = [each for each in kept if each.kind == "outlier" or each.known or _stands_out(each, posterior)]
    if not any(incident.kind == "turn" for incident in kept):
        kept += _outline(kept, posterior, level)
    return sorted(kept, key=lambda incident: incident.row)


def _effect(incident: Incident, posterior: StatePosterior) -> Values:
    """On the level."""
    since = np.arange(len(posterior.level)) - posterior.model.lattice.slots[incident.row] + 1
    return incident.size * since.clip(0, {"step": 1, "turn": None, "outlier": 0}[incident.kind])


def _stands_out(incident: Incident, posterior: StatePosterior) -> bool:
    stretch = short_stretch(len(posterior.level))
    others = posterior.level - _effect(incident, posterior)
    moves = others[stretch:] - others[:-stretch]
    if incident.kind == "turn":
        moves = (moves[stretch:] - moves[:-stretch]) / stretch
    beyond = abs(incident.size) > _BEYOND * np.quantile(abs(moves), _USUAL)
    return bool(beyond and incident.log_odds > np.log(_LEAST_ODDS_IF_RESTLESS))


def _outline(kept: Sequence[Incident], posterior: StatePosterior, level: Values) -> list[Incident]:
    """The odds are against a random walk with one steady slope, by Schwarz's approximation."""
    model = posterior.model
    moves = posterior.average([each.variances.mean() * each.filter.structure.level for each in posterior.members])
    steps = sum(_effect(incident, posterior) for incident in kept if incident.kind == "step")
    allowed = allowed_slots(model)[TURN]
    turns = []
    for corner in corners(level - steps, float(moves)):
        row, first, last = model.lattice.rows[[corner.slot, corner.first, corner.last]].tolist()
        size = float(corner.after - corner.before)
        log_odds = float((size / corner.sd) ** 2 / 2 - 1.5 * np.log(len(level)))
        sides = np.array([corner.before, corner.after]) * model.scale.slope(model.scale.back(level[corner.slot]))
        if allowed[model.lattice.slots[row]]:
            turns.append(
                Incident("turn", row, log_odds, size, float(corner.sd), sides[0].item(), sides[1].item(), first, last)
            )
    return turns
