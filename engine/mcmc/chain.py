"""One chain: its memory, and the calls into the kernels."""

import math
import time
from collections.abc import Sequence

import numpy as np

from engine.mcmc.compiling import Kernels
from engine.mcmc.kernels import records
from engine.mcmc.metric import InverseMetric, NormalApproximation
from engine.model.arithmetic import Array
from engine.model.posterior import TargetDensity
from engine.model.tape import Tape

SLICE_SECONDS = 0.015
LONGEST_SWING = 1.4  # radians a step; a quarter turn already reaches an independent point
TOLERANCE = 4.0  # the change in energy beyond which a step is halved
MOST_HALVINGS = 7
_NUTS_EVERY = 32  # draws, among independent proposals
_LANES = 8
_LANES_ROOM = 200_000  # numbers in all lanes together
_KINDS = {"weighted": records.WEIGHTED, "enumerated": records.ENUMERATED, "walked": records.WALKED}


class Store:
    """Room for the draws of all chains. It grows by copying, so a view that was handed out never changes."""

    def __init__(self, quantities: int, chains: int) -> None:
        self.values = np.empty((quantities, chains, 0))
        self.divergent = np.zeros((chains, 0), bool)

    def reserve(self, draws: int) -> None:
        held = self.divergent.shape[1]
        if draws > held:
            values, divergent = np.empty((*self.values.shape[:2], draws)), np.zeros((len(self.divergent), draws), bool)
            values[..., :held], divergent[:, :held] = self.values, self.divergent
            self.values, self.divergent = values, divergent


class Chain:
    def __init__(self, kernels: Kernels, posterior: TargetDensity, halt: Array) -> None:
        layout = posterior.layout
        tapes = [posterior.gradient_tape, posterior.density_tape, posterior.report_tape]
        self._kernels, self._layout, self._density_tape = kernels, layout, posterior.density_tape
        self._held: dict[object, object] = {"tapes": posterior}  # all that the record points to
        self._workspace = _aligned(max(tape.room for tape in (*tapes, *(update.tape for update in posterior.updates))))
        self._allowance = max(1, int(SLICE_SECONDS * 1e9 / (posterior.gradient_tape.cost + 200)))
        self._record = np.zeros(1, records.CHAIN)
        self._address = self._record.ctypes.data
        self.state = self._record[0]
        self.position = self._workspace[: layout.coordinates]
        self.set(gradient_tape=self._bound(tapes[0]), density_tape=self._bound(tapes[1]))
        self.report_by(posterior.report_tape)
        self.set(position=self.position, gradient=self._workspace[layout.gradient :], halt=halt)
        self.set(density=self._workspace[layout.results :])
        self.set(coordinates=layout.coordinates, dimension=layout.dimension, quantities=len(posterior.model.quantities))
        self.set(scratch=_aligned(records.TREE_VECTORS * layout.dimension), start=np.zeros(layout.dimension))
        self.set(loadings=np.zeros(layout.dimension), tolerance=TOLERANCE, most_halvings=MOST_HALVINGS)
        self.set(steps=self._steps(posterior), step_count=len(posterior.updates), max_depth=records.MAX_DEPTH)

    def twin(self, posterior: TargetDensity) -> "Chain":
        """A chain for another posterior, with the same random numbers ahead of it."""
        twin = Chain(self._kernels, posterior, np.zeros(1, np.int64))
        twin.set(random=self.state["random"])
        return twin

    def set(self, **fields: float | Array) -> None:
        for name, value in fields.items():
            self._held[name] = value
            self.state[name] = value.ctypes.data if isinstance(value, np.ndarray) else value

    @property
    def count(self) -> int:
        return int(self.state["count"])

    def use_metric(self, metric: InverseMetric, centre: Array | None = None) -> None:
        """With the centre of a posterior that is nearly normal, the integrator swings about it."""
        swings = centre is not None
        self.set(
            metric=self._normals("metric", [NormalApproximation(metric.scales if centre is None else centre, metric)])
        )
        self.set(frequency=float(swings), longest_step=LONGEST_SWING if swings else math.inf)

    def report_by(self, tape: Tape) -> None:
        self._report_tape = tape
        self.set(report_tape=self._bound(tape), report=self._workspace[tape.result :])

    def hop_between(self, peaks: Sequence[NormalApproximation]) -> None:
        self.set(peaks=self._normals("peaks", peaks), peak_count=len(peaks))

    def propose_independently(self) -> None:
        """The lanes' tapes take turns at each instruction, so that rows are read from memory once for all."""
        tape = self._density_tape
        spacing = -(-tape.room // 8) * 8
        count = min(max(_LANES_ROOM // spacing, 1), _LANES)
        lanes = _aligned(count * spacing)
        turns = tape.interleaved([lanes[number * spacing :] for number in range(count)])
        self.set(lanes=lanes, lane_count=count, lane_spacing=spacing, lanes_tape=turns)
        self.set(method=records.INDEPENDENT, waiting=0, nuts_every=_NUTS_EVERY)

    def adapt_from(self, step_size: float, target_acceptance: float) -> None:
        self.set(step_size=step_size, first_log_step=math.log(step_size), mean_log_step=math.log(step_size))
        self.set(target_acceptance=target_acceptance, adapted=0, mean_shortfall=0.0)

    def write_to(self, store: Store, number: int, start: int = 0) -> None:
        """Put draw i of this chain at place `start` + i."""
        self.set(draws=store.values[0, number, start:], draw_spacing=store.values[0].size)
        self.set(divergent=store.divergent[number, start:])

    def advance(self, until: int) -> None:
        """One slice of work. The clock sets the length of a slice, which has no bearing on the draws."""
        before, started = int(self.state["evaluations"]), time.perf_counter()
        self._kernels.advance(self._address, until, self._allowance, 0, 0)
        if (used := int(self.state["evaluations"]) - before) >= self._allowance:
            self._allowance = max(1, int(used * min(4.0, SLICE_SECONDS / (time.perf_counter() - started + 1e-6))))

    def evaluate(self, points: Array) -> tuple[Array, Array]:
        """The log density and its gradient at each point."""
        points = np.ascontiguousarray(points, float)
        densities, gradients = np.empty(points.shape[:-1]), np.empty((*points.shape[:-1], self._layout.dimension))
        self._kernels.evaluate(
            self._address, points.ctypes.data, densities.size, densities.ctypes.data, gradients.ctypes.data
        )
        return densities, gradients

    def heights(self, points: Array) -> Array:
        """The log density at each point."""
        points, densities = np.ascontiguousarray(points, float), np.empty(points.shape[:-1])
        self._kernels.evaluate(self._address, points.ctypes.data, densities.size, densities.ctypes.data, 0)
        return densities

    def reports(self, points: Array) -> Array:
        """The quantities at each point."""
        found = np.empty((len(points), int(self.state["quantities"])))
        self.set(density_tape=self._bound(self._report_tape))  # the one that `heights` runs
        for point, row in zip(points, found, strict=True):
            self.heights(point[None])
            row[:] = self._workspace[self._report_tape.result :][: len(row)]
        self.set(density_tape=self._bound(self._density_tape))
        return found

    def climb(self, points: Array, directions: Array, sweeps: int) -> Array:
        points, directions = np.array(points, float, order="C"), np.ascontiguousarray(directions, float)
        self._kernels.climb(self._address, points.ctypes.data, len(points), directions.ctypes.data, sweeps)
        return points

    def _normals(self, purpose: str, normals: Sequence[NormalApproximation]) -> Array:
        self._held[purpose, "arrays"] = normals
        rows = [
            (*(part.ctypes.data for part in (centre, *metric)), len(metric.stretches), metric.log_volume)
            for centre, metric in normals
        ]
        return np.array(rows, records.NORMAL)

    def _bound(self, tape: Tape) -> Array:
        if id(tape) not in self._held:
            self._held[id(tape)], self._held[id(tape), "arrays"] = tape.bound(self._workspace), tape
        return np.asarray(self._held[id(tape)])

    def _steps(self, posterior: TargetDensity) -> Array:
        steps = np.zeros(len(posterior.updates), records.STEP)
        scratch = self._held["step scratch"] = np.zeros(2 * self._layout.coordinates)
        for number, (block, kind, members, tape) in enumerate(posterior.updates):
            first, coordinate = posterior.places[block].start + members.start, block.coordinate
            addresses = (self._bound(tape).ctypes.data, self._workspace[tape.result :].ctypes.data, scratch.ctypes.data)
            steps[number] = (_KINDS[kind], first, len(members), coordinate.whole, *coordinate.range, 1.0, *addresses)
        self.steps = steps
        return steps


def _aligned(size: int) -> Array:
    """Zeros that start a cache line and share none with other memory."""
    padded = np.zeros(size + 16)
    return padded[-padded.ctypes.data % 64 // 8 :][: size + 1]
