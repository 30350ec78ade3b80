"""First guesses at the unknowns, from their priors, and the message for a model that allows none."""

import numpy as np

from engine.errors import InputError
from engine.formulas.syntax import error_at
from engine.model.algebra import simplified
from engine.model.arithmetic import Array
from engine.model.coordinates import CoordinateBlock, Interval
from engine.model.distributions import Single
from engine.model.graph import Node, as_node, evaluate
from engine.model.lines import Observation, Unknown
from engine.model.posterior import TargetDensity

_WIDEST_LOG = 1.5  # a vague prior on a log or logit scale says nothing of where to start
_VAGUE = 30.0  # a prior's spread, or the centre of a positive one, beyond which it may have been chosen to say nothing
_MODEST = 3.0


def guess_positions(posterior: TargetDensity, jitter: Array, *, modest: bool = False) -> tuple[Array, Array]:
    """A position for each row of `jitter`, which counts prior spreads from the centre, and each coordinate's spread.

    `modest` guesses take vague priors to mean values of about 1, as they usually do inside an exp or an invlogit.
    """
    positions, spreads = np.empty_like(jitter), np.ones_like(jitter)
    given: dict[Node, Array] = {}
    for block in posterior.blocks:
        place = posterior.places[block]
        parts = block.unknown.distribution.parts
        values, widths = np.swapaxes([_guess(block, part, jitter[:, place], given, modest) for part in parts], 0, 1)
        rows = np.arange(len(jitter))
        given[block.unknown.node] = values[rows % len(parts), rows]
        positions[:, place] = block.locate(given[block.unknown.node], given)
        if block.stepped or not (any(block.interval.closed) or block.pooling or block.heavy):
            spreads[:, place] = widths.max(axis=0) + np.ptp(values, axis=0)
    return positions, np.where(np.isfinite(spreads) & (spreads > 0), spreads, 1.0)


def _guess(
    block: CoordinateBlock, part: Single, jitter: Array, given: dict[Node, Array], modest: bool
) -> tuple[Array, Array]:
    centre, spread, low, high = evaluate([*map(as_node, part.family.guess(*part.parameters)), *block.interval], given)
    if part.discrete:
        return np.clip(np.round(centre + spread * jitter), low, high), np.broadcast_to(spread, jitter.shape)
    natural = Interval(*part.natural_support)
    if modest and not block.pooling:
        centre, spread = _modest(natural, centre, spread, given)
    width = spread
    if any(natural.closed):
        spread = np.minimum(spread, _WIDEST_LOG)
        width = abs(natural.placed(centre + spread, given) - natural.placed(centre, given))
    value = natural.placed(centre + spread * jitter, given)
    if not (inside := (value > low) & (value < high)).all():
        edge = np.where(np.isfinite(low), low, high)
        offset = 0.0 if all(block.interval.closed) else np.log(np.maximum(width, 1e-6 * abs(edge)))
        value = np.where(inside, value, block.interval.placed(offset + jitter, given))
    return value, np.broadcast_to(width, jitter.shape)


def has_vague_prior(posterior: TargetDensity) -> bool:
    priors = (part for block in posterior.blocks if not block.pooling for part in block.unknown.distribution.parts)
    fixed = (prior for prior in priors if not prior.discrete and all(node.constant for node in prior.parameters))
    for prior in fixed:
        centre, spread = (as_node(part).data for part in prior.family.guess(*prior.parameters))
        if not all(
            map(np.array_equal, _modest(Interval(*prior.natural_support), centre, spread, {}), (centre, spread))
        ):
            return True
    return False


def _modest(natural: Interval, centre: Array, spread: Array, given: dict[Node, Array]) -> tuple[Array, Array]:
    if natural.low.equals(0):
        centre = np.where(natural.placed(centre, given) >= _VAGUE, natural.freed(np.ones(1), given), centre)
    return centre, np.where(spread >= _VAGUE, _MODEST, spread)


def no_start(posterior: TargetDensity, position: Array) -> InputError:
    """Blames the first line that is impossible at the position."""
    model = posterior.model
    given = posterior.values(position)
    for line in model.lines:
        for condition in line.conditions:
            if not (holds := evaluate([condition.holds], given)[0]).all():
                return _blame(posterior, line, f"This line needs {condition.meaning}, which fails", holds)
        if not (finite := np.isfinite(evaluate(simplified([line.log_density]), given)[0])).all():
            cause = f'"{line.name}" has no probability, or a formula has no value (such as the log of 0),'
            return _blame(posterior, line, cause, finite)
    return _blame(posterior, model.lines[-1], "The density is too large or too small to compute", np.ones(1))


def _blame(posterior: TargetDensity, line: Unknown | Observation, cause: str, fine: Array) -> InputError:
    place = ""
    data = posterior.model.data
    if fine.size > 1 and isinstance(line, Observation) and (line.per_row or fine.size == data.rows):
        place = f" in row {data.row_number(int(line.used_rows[fine.argmin()]))}"
    elif fine.size > 1 and isinstance(line, Unknown):
        place = f" for {line.members[fine.argmin()]}"
    return error_at(
        line.line,
        f"No valid starting point was found. {cause}{place} at the values tried. Check the data, and that the priors "
        "allow what was observed. exp(…) keeps a value above 0, and invlogit(…) between 0 and 1.",
    )
