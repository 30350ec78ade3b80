"""Lowers graphs to tapes: a forward pass for the values and, where asked, a backward pass for the gradient."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import add, mul
from typing import NamedTuple

import numpy as np

from engine.model.arithmetic import STEPWISE, Array
from engine.model.arrowhead import arrow_cost
from engine.model.graph import ONE, Node, ordered, variable
from engine.model.opcodes import CURVE_VECTORS, WANTED, Op
from engine.model.sequences import Recurrence
from engine.model.tape import WORKSPACE, Tape, WorkspaceLayout
from engine.model.totals import TiledSum

_FLOAT = 8
_ONE = ONE.data.ctypes.data
_NO_SLOPES = frozenset({Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.LESS, Op.LESS_EQUAL, Op.EQUAL})
_SEQUENTIAL_COSTS = {Op.CARRY: 6.0, Op.CARRY_BACK: 4.0, Op.SUM_PATHS: 10.0, Op.CURVE: 800.0, Op.REPEAT: 0.0}
# Operations whose backward pass needs their own derivative written out, and those that need room for their operands'.
_READS_SUM = frozenset({Op.JOIN, Op.SCATTER, Op.CARRY, Op.RECURRENCE, Op.CURVE, Op.UNWHITEN})
_ADDS_TO_SUMS = frozenset({Op.JOIN, Op.GATHER, Op.LINEAR, Op.RECURRENCE})


def lower_values(layout: WorkspaceLayout, node: Node) -> Tape:
    writer = _TapeWriter(layout)
    writer.forward(ordered([node], writer.places))
    result = writer.allocate(node.size)
    writer.write(Op.COPY, node.size, result, writer.places[node])
    return writer.tape(result)


def lower_density(layout: WorkspaceLayout, density: TiledSum, broken: Node, *, gradient: bool) -> Tape:
    """The results are the log density and the number of broken conditions."""
    writer = _TapeWriter(layout, gradient)
    result = _offset(layout.results)
    order = ordered([density.node, broken, *density.shared], writer.places)
    writer.forward(order)
    writer.write(Op.COPY, 1, result, writer.places[density.node])
    writer.write(Op.COPY, 1, result + _FLOAT, writer.places[broken])
    if gradient:
        writer.write(Op.CLEAR, layout.dimension, _offset(layout.gradient))
        writer.prepare_adjoints(order, density.node, density.shared)
    for tile in density.tiles:
        writer.add_tile(tile, result)
    writer.backward(order)
    return writer.tape(result)


def _offset(index: int) -> int:
    return WORKSPACE + _FLOAT * index


def _vector_flags(*operands: Node) -> int:
    return sum(1 << j for j, operand in enumerate(operands) if operand.size > 1)


class _Slope(NamedTuple):
    """A derivative as a product that has not been worked out: a known number, and values at addresses."""

    number: float = 1.0
    scalars: tuple[int, ...] = ()
    vectors: tuple[int, ...] = ()

    def times(self, other: "_Slope") -> "_Slope":
        return _Slope(self.number * other.number, self.scalars + other.scalars, self.vectors + other.vectors)


class _Turn(NamedTuple):
    """The addresses of a loop's rows, of its count of turns, and of the earlier rows of each link."""

    rows: int
    counter: int
    earlier: list[int]


class _TapeWriter:
    def __init__(self, layout: WorkspaceLayout, gradient: bool = False) -> None:
        self.places = {node: _offset(start) for node, start in layout.starts.items()}
        moving = {node: start for node, start in layout.starts.items() if gradient and start < layout.dimension}
        self._sums = {node: _offset(layout.gradient + start) for node, start in moving.items()}
        self._handed: dict[Node, _Slope] = {}
        self._active = set(moving)  # nodes that change smoothly with the position
        self._slopes: dict[Node, int] = {}
        self._rows: list[tuple[int, ...]] = []
        self._arrays: dict[int, Array] = {}
        self._top = self._room = layout.results + 2
        self._cost = 0

    def tape(self, result: int) -> Tape:
        self.write(Op.END, 0, 0)
        instructions = np.array(self._rows, np.int64)
        return Tape(instructions, (result - WORKSPACE) // _FLOAT, self._room, self._cost, (*self._arrays.values(),))

    def allocate(self, size: int) -> int:
        start = self._top if size < 16 else -(-self._top // 8) * 8  # long vectors start a cache line
        self._top = start + size
        self._room = max(self._room, self._top)
        return _offset(start)

    def write(self, op: Op, size: int, out: int, *operands: int, flags: int = 0, slopes: int = 0) -> None:
        if op is Op.CLEAR and not size:
            return
        unused = (operands[0] if operands else 0,) * (4 - len(operands))
        self._rows.append((op, size, flags, out, *operands, *unused, slopes))
        cost = arrow_cost(size, operands[2]) if op is Op.UNWHITEN else size * _cost_per_element(op, operands)
        self._cost += 5 + int(cost)

    def _address(self, array: Array) -> int:
        self._arrays[id(array)] = array
        return array.ctypes.data

    def forward(self, order: Sequence[Node]) -> None:
        for node in order:
            if not node.operands:
                self.places[node] = self._address(node.data)
                continue
            if node.op not in STEPWISE and any(operand in self._active for operand in _smooth_operands(node)):
                self._active.add(node)
            self.places[node] = self.allocate(node.size)
            self._compute(node, self.places[node], [self.places[operand] for operand in node.operands])

    def _compute(self, node: Node, out: int, operands: list[int]) -> None:
        if node.op is Op.JOIN:
            for start, size, source in _runs(node, self.places):
                self.write(Op.COPY, size, out + start, source)
        elif node.op is Op.GATHER:
            self.write(Op.GATHER, node.size, out, operands[0], self._address(node.data))
        elif node.op is Op.SCATTER:
            self.write(Op.CLEAR, node.size, out)
            self.write(Op.SCATTER, node.data.size, out, operands[0], self._address(node.data), slopes=_ONE)
        elif node.op is Op.LINEAR:
            self.write(Op.LINEAR, node.size, out, operands[0], *self._matrix(node))
        elif node.op is Op.RECURRENCE:
            self._loop_forward(node)
        elif node.op in (Op.CARRY, Op.SUM_PATHS, Op.CURVE, Op.UNWHITEN):
            size, room, data = self._needs(node)
            self._slopes[node] = self.allocate(room)
            flags = _vector_flags(*node.operands) | (node in self._active) << WANTED
            self.write(node.op, size, out, *operands, *data, flags=flags, slopes=self._slopes[node])
        elif node.op in (Op.DOT, Op.RUNNING_SUM):
            self.write(node.op, node.operands[0].size, out, *operands, flags=_vector_flags(*node.operands))
        else:
            wanted = sum(1 << j for j, operand in enumerate(node.operands) if operand in self._active)
            self._slopes[node] = 0 if node.op in _NO_SLOPES else self.allocate(len(operands) * node.size)
            flags = _vector_flags(*node.operands) | wanted << WANTED
            self.write(node.op, node.size, out, *operands, flags=flags, slopes=self._slopes[node])

    def _needs(self, node: Node) -> tuple[int, int, tuple[int, ...]]:
        """Its instruction's size, the room in which it works, and the fields that follow its operands."""
        if node.op is Op.CARRY:
            return node.size, 4 * node.size, (self._address(node.data.earlier),)
        if node.op is Op.SUM_PATHS:
            size, states = node.operands[0].size, node.data.states
            return size, size + (states + 1) * (size // states**2 + 2), (states,)
        if node.op is Op.UNWHITEN:
            size, border = node.size // 2, node.data.border
            return size, (4 + border) * size, (self._address(node.data.rows), border)
        size = len(node.data.places)
        data = self._address(node.data.places), self._address(node.data.curvatures)
        return size, size * (CURVE_VECTORS + 6 * size), data

    @contextmanager
    def _loop(self, node: Node, rows: Array) -> Iterator[_Turn]:
        """What is written inside runs for each of the rows, with a recurrence's formulas worked out there."""
        body: Recurrence = node.data
        turn = _Turn(self._address(np.ascontiguousarray(rows)), self.allocate(1), [])
        self.write(Op.CLEAR, 1, turn.counter)
        start, cost, outside = len(self._rows), self._cost, set(self.places)
        for stand_in, operand in zip(body.inputs, node.operands, strict=True):
            source = self.places[operand]
            self.places[stand_in] = self._fetch(source, turn.rows, turn) if operand.size > 1 else source
            self._active |= {stand_in} if operand in self._active else set()
        for place, link in zip(_results(self.places[node], body), body.links, strict=True):
            turn.earlier.append(self._address(link.earlier[rows]))
            self.places[link.node] = self._fetch(place, turn.earlier[-1], turn)
            self._active |= {link.node} if node in self._active else set()
        yield turn
        self.write(Op.REPEAT, len(rows), turn.counter, turn.counter, len(self._rows) - start + 1)
        self._cost += (self._cost - cost) * (len(rows) - 1)
        for inner in set(self.places) - outside:
            del self.places[inner]
            self._sums.pop(inner, None)

    def _fetch(self, source: int, index: int, turn: _Turn) -> int:
        self.write(Op.FETCH, 1, out := self.allocate(1), source, index, turn.counter)
        return out

    def _loop_forward(self, node: Node) -> None:
        body: Recurrence = node.data
        self.write(Op.CLEAR, node.size, self.places[node])
        with self._loop(node, np.arange(body.rows)) as turn:
            self.forward(ordered(body.results, self.places))
            for place, result in zip(_results(self.places[node], body), body.results, strict=True):
                self.write(Op.DEPOSIT, 1, place, self.places[result], turn.rows, turn.counter)

    def _loop_backward(self, node: Node) -> None:
        """Each row is worked out again, and adds to the derivatives of the operands and of the rows before it."""
        body: Recurrence = node.data
        adjoints = _results(self._sums[node], body)
        with self._loop(node, np.arange(body.rows)[::-1]) as turn:
            seeds = [variable(1) for _ in adjoints]
            self.places |= {seed: self._fetch(at, turn.rows, turn) for seed, at in zip(seeds, adjoints, strict=True)}
            targets = {link.node: place for link, *place in zip(body.links, adjoints, turn.earlier, strict=True)}
            for stand_in, operand in zip(body.inputs, node.operands, strict=True):
                if operand in self._active and operand.size > 1:
                    targets[stand_in] = [self._sums[operand], turn.rows]
                elif operand in self._active:
                    self._sums[stand_in] = self._sums[operand]
            root = reduce(add, map(mul, seeds, body.results))
            self.forward(order := ordered([root], self.places))
            self.prepare_adjoints([*targets, *order], root, [*targets])
            self.backward(order)
            for stand_in, (target, index) in targets.items():
                self.write(Op.DEPOSIT, 1, target, self._sums[stand_in], index, turn.counter)

    def _matrix(self, node: Node) -> tuple[int, int, int]:
        return self._address(node.data), node.data.shape[1], node.data.strides[1] // _FLOAT

    def prepare_adjoints(self, order: Sequence[Node], root: Node, shared: Sequence[Node] = ()) -> None:
        """Give cleared room to the derivatives that must be added up. The rest are handed down as they are found."""
        users: dict[Node, list[Node]] = {root: [root]} | {node: [node, node] for node in shared}
        first = self._top
        for node in reversed(order):
            if node not in users or node not in self._active:
                continue
            if len(users[node]) > 1 or not _hands_down(users[node][0], node):
                self._sums[node] = self.allocate(node.size)
            for operand in _smooth_operands(node):
                users.setdefault(operand, []).append(node)
        self.write(Op.CLEAR, self._top - first, _offset(first))
        if root in self._active:
            self._give(root, 1, _Slope())

    def add_tile(self, tile: Node, result: int) -> None:
        """Run forward and backward over a few rows while they are in the cache. The next tile reuses the room."""
        top, order = self._top, ordered([tile], self.places)
        self.forward(order)
        self.write(Op.ADD, 1, result, result, self.places[tile])
        if tile in self._active:
            self.prepare_adjoints(order, tile)
            self.backward(order)
        for node in order:
            del self.places[node]
            self._sums.pop(node, None)
        self._top = top

    def backward(self, order: Sequence[Node]) -> None:
        for node in reversed(order):
            if node in self._sums:
                self._pass_back(node, _stored(self._sums[node], node.size))
            elif node in self._handed:
                self._pass_back(node, self._handed.pop(node))

    def _pass_back(self, node: Node, adjoint: _Slope) -> None:
        if node.op is Op.JOIN:
            for start, size, target in _runs(node, self._sums):
                self.write(Op.ADD_PRODUCT, size, target, self._sums[node] + start, _ONE, flags=1, slopes=_ONE)
        elif node.op is Op.UNWHITEN:
            given, border = node.operands[0], node.data.border
            addresses = self._sums[given], self._sums[node], self.places[given]
            self.write(Op.ADD_UNWHITENED, node.size // 2, *addresses, border, slopes=self._slopes[node])
        elif node.op in (Op.GATHER, Op.LINEAR):
            target, source = self._sums[node.operands[0]], self._written_out(adjoint, node.size)
            where = self._matrix(node) if node.op is Op.LINEAR else (self._address(node.data),)
            op = Op.ADD_TRANSPOSED if node.op is Op.LINEAR else Op.SCATTER
            self.write(op, node.size, target, source, *where, slopes=self._factor(adjoint))
        elif node.op is Op.SCATTER:
            size = node.data.size
            spread = self.allocate(size)
            self.write(Op.GATHER, size, spread, self._sums[node], self._address(node.data))
            self._give(node.operands[0], size, _stored(spread, size))
        elif node.op is Op.RECURRENCE:
            self._loop_backward(node)
        elif node.op is Op.CURVE:
            target, size = self._sums[node.operands[0]], len(node.data.places)
            self.write(Op.ADD_CURVE, size, target, self._sums[node], slopes=self._slopes[node])
        else:
            size = max(operand.size for operand in node.operands)
            if node.op is Op.CARRY:
                onward = self._slopes[node] + 3 * size * _FLOAT
                self.write(Op.CARRY_BACK, size, self._sums[node], onward, self._address(node.data.earlier))
            for operand, slope in self._own_slopes(node, size):
                self._give(operand, size, adjoint.times(slope))

    def _own_slopes(self, node: Node, size: int) -> Iterator[tuple[Node, _Slope]]:
        if _is_square(node):
            yield node.operands[0], _stored(self.places[node.operands[0]], size)._replace(number=2.0)
            return
        for j, operand in enumerate(node.operands):
            if operand not in self._active or (node.op is Op.WHERE and j == 0):
                continue
            if node.op in (Op.ADD, Op.SUBTRACT):
                yield operand, _Slope(-1.0 if node.op is Op.SUBTRACT and j else 1.0)
            elif node.op not in (Op.MULTIPLY, Op.DOT):
                yield operand, _stored(self._slopes[node] + j * size * _FLOAT, size)
            elif (other := node.operands[1 - j]).constant and other.size == 1:
                yield operand, _Slope(other.data.item())
            else:
                yield operand, _stored(self.places[other], other.size)

    def _give(self, node: Node, size: int, adjoint: _Slope) -> None:
        """Hand a derivative over `size` elements down to the node, or add it to the node's sum."""
        if node not in self._sums:
            scalars, vectors = self._multiplied(adjoint.scalars, 1), self._multiplied(adjoint.vectors, size)
            self._handed[node] = _Slope(adjoint.number, scalars, vectors)
            return
        if node.size < size and not adjoint.vectors:
            adjoint, size = adjoint._replace(number=adjoint.number * size), 1
        number, scalars, vectors = adjoint
        spare = 2 - len(vectors)  # operands that scalars can fill
        a, b = (*vectors, *scalars[:spare], _ONE, _ONE)[:2]
        op, factor = Op.ADD_DOT if node.size < size else Op.ADD_PRODUCT, self._factor(_Slope(number, scalars[spare:]))
        self.write(op, size, self._sums[node], a, b, flags=(1 << len(vectors)) - 1, slopes=factor)

    def _multiplied(self, addresses: tuple[int, ...], size: int) -> tuple[int, ...]:
        if len(addresses) < 2:
            return addresses
        self.write(Op.MULTIPLY, size, out := self.allocate(size), *addresses[:2], flags=3 * (size > 1))
        return self._multiplied((out, *addresses[2:]), size)

    def _factor(self, slope: _Slope) -> int:
        """The address of the product of its number and scalars."""
        number = () if slope.number == 1 else (self._address(np.array([slope.number])),)
        return (self._multiplied((*number, *slope.scalars), 1) or (_ONE,))[0]

    def _written_out(self, slope: _Slope, size: int) -> int:
        return slope.vectors[0] if slope.vectors else self._address(np.ones(size))


def _stored(address: int, size: int) -> _Slope:
    return _Slope(vectors=(address,)) if size > 1 else _Slope(scalars=(address,))


def _is_square(node: Node) -> bool:
    return node.op in (Op.MULTIPLY, Op.DOT) and node.operands[0] is node.operands[1]


def _hands_down(user: Node, node: Node) -> bool:
    """Whether the node's derivative is a plain product of its only user's and a slope."""
    same_size = node.size == max(operand.size for operand in user.operands) or user is node
    return node.op not in _READS_SUM and (user is node or (same_size and user.op not in _ADDS_TO_SUMS))


def _results(address: int, body: Recurrence) -> list[int]:
    return [address + _FLOAT * body.rows * number for number in range(len(body.results))]


def _smooth_operands(node: Node) -> tuple[Node, ...]:
    return node.operands[1:] if node.op is Op.WHERE or _is_square(node) else node.operands


def _runs(node: Node, addresses: Mapping[Node, int]) -> Iterator[tuple[int, int, int]]:
    """The operands of a join that lie end to end, as (bytes into the join, elements, address)."""
    runs: list[list[int]] = []
    start = 0
    for operand in node.operands:
        if operand in addresses:
            if runs and (start - runs[-1][0]) == addresses[operand] - runs[-1][2] == runs[-1][1] * _FLOAT:
                runs[-1][1] += operand.size
            else:
                runs.append([start, operand.size, addresses[operand]])
        start += operand.size * _FLOAT
    return ((start, size, address) for start, size, address in runs)


def _cost_per_element(op: Op, operands: tuple[int, ...]) -> float:
    if op in (Op.LINEAR, Op.ADD_TRANSPOSED):
        return 0.15 * operands[2]
    if Op.LOG_GAMMA_CDF <= op <= Op.LOG_BETA_BINOMIAL_CDF:
        return 600.0
    if op in _SEQUENTIAL_COSTS:
        return _SEQUENTIAL_COSTS[op]
    if op in (Op.SIN, Op.COS, Op.POWER, Op.LOG1M_EXP, Op.LOG_GAMMA, Op.LOG_RISING, Op.LOG_NORMAL_CDF):
        return 25.0
    return 2.0 if Op.EXP <= op <= Op.SQRT else 0.7 if op in (Op.GATHER, Op.SCATTER) else 0.3
