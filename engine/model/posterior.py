"""A model made ready to sample: coordinates chosen, the density rewritten, and all of it lowered to tapes."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

import numpy as np

from engine.model.algebra import simplified
from engine.model.arithmetic import Array
from engine.model.bounds import intervals
from engine.model.conditionals import every_value, involving, joint, per_member
from engine.model.coordinates import CoordinateBlock, smooth_block, stepped_block
from engine.model.distributions import Constraint, Mixed
from engine.model.effects import JointEffects, joint_effects
from engine.model.functions import log
from engine.model.graph import ZERO, Node, constant, evaluate, join, rebuild, spread, total, variables
from engine.model.jumps import jumping_unknowns
from engine.model.model import Model
from engine.model.tape import Tape, WorkspaceLayout
from engine.model.tape_writer import lower_density, lower_values
from engine.model.terms import likelihood_terms, prior_terms
from engine.model.totals import RowTerm, summed

FARTHEST = 1e150  # where an unknown that runs off under a flat prior is held, before it overflows
_NARROWEST = 1e-140  # of a hierarchy: any less, and the squares in its prior would round to 0
_MAX_ENUMERATED = 32  # values; beyond this a walk costs less
Kind = Literal["weighted", "enumerated", "walked"]


class BlockUpdate(NamedTuple):
    """A Gibbs or Metropolis step over some members of a block."""

    block: CoordinateBlock
    kind: Kind
    members: range
    tape: Tape


class TargetDensity:
    """Serves one run: the settings of its poolings change as the run warms up."""

    def __init__(self, model: Model, form: tuple[list[CoordinateBlock], JointEffects] | None = None) -> None:
        self.model = model
        self.blocks = form[0] if form else _blocks(model)
        self.effects = form[1] if form else None
        placed = sorted(self.blocks, key=lambda block: (block.stepped, block.unknown.line))
        ends = list(accumulate((block.coordinate.size for block in placed), initial=0))
        self.places = {block: slice(start, end) for block, start, end in zip(placed, ends, ends[1:], strict=False)}
        dimension = sum(block.coordinate.size for block in placed if not block.stepped)
        starts = {block.coordinate: place.start for block, place in self.places.items()}
        self.layout = WorkspaceLayout(starts, ends[-1], dimension)

        self._replaced: dict[Node, Node] = {}
        for node, formula in self._definitions():
            self._replaced[node] = rebuild([formula], self._replaced)[0]
        self._conditions = [holds for condition in self._all_conditions() if not (holds := condition.holds).equals(1)]
        failures = self._in_coordinates([1 - holds for holds in self._conditions])
        broken = sum((total(failed, 1) for failed in failures), ZERO)
        density = summed(self._terms(pooled=True))
        self.gradient_tape = lower_density(self.layout, density, broken, gradient=True)
        self.density_tape = lower_density(self.layout, density, broken, gradient=False)
        reports = zip(self._in_coordinates([each.node for each in model.reported]), model.reported, strict=True)
        self.reports = [spread(node, len(quantity.members)) for node, quantity in reports]
        self.report_tape = lower_values(self.layout, join(self.reports))
        self.updates = list(self._updates())

    def with_joint_effects(self, affordable: float) -> "TargetDensity | None":
        """The same posterior in other coordinates, if it has effects to join for so much more cost a gradient."""
        blocks = _blocks(self.model)
        effects = None if self.updates else joint_effects(self.model, blocks, affordable)
        return TargetDensity(self.model, (effects.blocks(blocks), effects)) if effects else None

    @cached_property
    def effect_places(self) -> Array:
        """Of the joint effects within a position, in their own order."""
        starts = self.layout.starts
        effects = self.effects.effects if self.effects else ()
        return np.concatenate([starts[effect.block.coordinate] + np.arange(effect.size) for effect in effects])

    def values(self, positions: Array) -> dict[Node, Array]:
        """Each unknown, in its own units, at each position."""
        given = {block.coordinate: positions[..., place] for block, place in self.places.items()}
        for node, formula in self._definitions():
            given[node] = evaluate([formula], given)[0]
        return given

    def positions(self, given: dict[Node, Array]) -> Array:
        """The inverse of `values`."""
        positions = np.concatenate([block.locate(given[block.unknown.node], given) for block in self.places], axis=-1)
        if self.effects:
            positions[..., self.effect_places] = self.effects.scores(positions[..., self.effect_places], given)
        return positions

    def _definitions(self) -> Iterator[tuple[Node, Node]]:
        """Each node with its formula, which needs only the coordinates and the nodes before it."""
        waiting = self.effects
        for block in self.blocks:
            if waiting and waiting.deviations in variables(block.value):
                yield waiting.deviations, waiting.formula
                waiting = None
            yield block.unknown.node, block.value

    def _in_coordinates(self, nodes: Sequence[Node]) -> list[Node]:
        return simplified(rebuild(nodes, self._replaced))

    def _all_conditions(self) -> Iterator[Constraint]:
        for block in self.blocks:
            unknown = block.unknown
            yield from unknown.conditions if block.stepped else unknown.distribution.conditions
            yield Constraint(*block.interval, "")
            if block.pooling and block.pooling.spread.size == 1:
                yield Constraint(constant(_NARROWEST), block.pooling.spread, "")
            if not (block.stepped or unknown.distribution.proper) and any(block.interval.closed):
                yield Constraint(block.coordinate, constant(math.log(FARTHEST)), "")
        for observation in self.model.observations:
            yield from observation.conditions if observation.rows else ()

    def _terms(self, *, pooled: bool) -> list[RowTerm]:
        terms = [term for line in self.model.observations for term in likelihood_terms(line, pooled=pooled)]
        plain = [block.unknown for block in self.blocks if not (block.pooling or block.stepped) and pooled]
        if effects := self.effects:
            varying = [effect.block.unknown for effect in effects.effects if effect.spread]
            terms += [RowTerm(effects.prior_weight * node, rows) for node, rows in prior_terms(varying)]
            terms += [RowTerm(effects.log_jacobian, effects.size), *prior_terms(u for u in plain if u not in varying)]
        else:
            terms += prior_terms(plain)
        for block in self.blocks:
            own = block.log_jacobian if block.unknown in plain else block.unknown.log_density + block.log_jacobian
            terms.append(RowTerm(block.pooling.prior_weight * own if block.pooling else own, block.coordinate.size))
        nodes = self._in_coordinates([term.node for term in terms])
        return [RowTerm(node, term.rows) for node, term in zip(nodes, terms, strict=True)]

    def _updates(self) -> Iterator[BlockUpdate]:
        """A mixture prior gets a walk as well as NUTS, to carry it from one of its peaks to another."""
        blocks = [block for block in self.blocks if block.stepped or isinstance(block.unknown.distribution, Mixed)]
        if not blocks:
            return
        guards = [RowTerm(log(holds), holds.size) for holds in self._in_coordinates(self._conditions)]
        terms = self._terms(pooled=False) + guards
        for block in blocks:
            yield from self._block_updates(block, involving(terms, block.coordinate))

    def _block_updates(self, block: CoordinateBlock, terms: list[RowTerm]) -> Iterator[BlockUpdate]:
        coordinate = block.coordinate
        everyone = range(block.coordinate.size)
        low, high = coordinate.range
        if coordinate.whole and (weights := every_value(terms, coordinate)):
            yield BlockUpdate(
                block, "weighted", everyone, lower_values(self.layout, spread(weights, int(high - low) + 1))
            )
            return
        kind: Kind = "enumerated" if coordinate.whole and high - low < _MAX_ENUMERATED else "walked"
        if shares := per_member(terms, coordinate):
            yield BlockUpdate(block, kind, everyone, lower_values(self.layout, spread(shares, coordinate.size)))
        else:
            tape = lower_values(self.layout, joint(terms))
            yield from (BlockUpdate(block, kind, range(member, member + 1), tape) for member in everyone)


def _blocks(model: Model) -> list[CoordinateBlock]:
    stepped = {unknown.node for unknown in model.latents if unknown.node.whole} | jumping_unknowns(model)
    informed = variables(*(node for line in model.observations if line.rows for node in line.distribution.inputs))
    parents = {unknown: variables(*unknown.distribution.inputs) for unknown in model.latents}
    for unknown in reversed(model.latents):
        informed |= parents[unknown] if unknown.node in informed else set()
    blocks = []
    for unknown, interval in intervals(model).items():
        if unknown.node in stepped:
            blocks.append(stepped_block(unknown, interval))
        else:
            pooled = stepped.isdisjoint(parents[unknown])
            blocks.append(smooth_block(unknown, interval, pooled=pooled, informed=unknown.node in informed))
    return blocks
