"""Answers questions of a network exactly. A small one has one tree for all evidence; a large one is pruned first."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.beliefs.arrays import Array, lazy
from engine.exact.networks.junction_tree import JunctionTree, draw_from_rows, plan_for, row_numbers
from engine.exact.networks.network import Likelihoods, Network
from engine.exact.networks.planning import MOST_CELLS, JunctionTreePlan, TooDenseError

_CELLS_A_NODE = 3000  # up to this, a pass over the whole tree is quicker than planning a pruned one
_WORTH_SPLITTING = 1_000_000  # cells
_MOST_WORK = 10 * MOST_CELLS  # over all the trees of one question
_CELLS_AT_ONCE = 2_000_000  # over the cases of one pass

_Part = tuple[frozenset[int], JunctionTreePlan]  # some nodes with all their ancestors, and their tree


class Marginals(NamedTuple):
    """`chances` has a row for each state of each node, and a column for each case. `cells` measures the work."""

    chances: Array
    log_evidence: Array
    starts: Sequence[int]
    cells: int

    def of(self, node: int) -> Array:
        return self.chances[self.starts[node] : self.starts[node + 1]]


@dataclass(frozen=True, eq=False)
class Inference:
    """Whatever would not fit in memory raises `TooDenseError`, before any of it is worked out."""

    network: Network

    @lazy
    def _whole(self) -> JunctionTree | None:
        nodes = range(len(self.network.sizes))
        with suppress(TooDenseError):
            if (planned := plan_for(self.network, nodes, ())).cells <= _CELLS_A_NODE * len(nodes):
                return JunctionTree(self.network, planned, nodes, {})
        return None

    @lazy
    def prior(self) -> Marginals:
        return self.marginals({})

    def marginals(
        self, evidence: Likelihoods, cases: Sequence[Likelihoods] = ({},), wanted: Collection[int] | None = None
    ) -> Marginals:
        """Each case replaces some of the evidence. Only the chances of the `wanted` nodes, or of all, have meaning."""
        starts = self.network.starts
        chances = np.zeros((starts[-1], len(cases)))
        log_evidence = np.zeros(len(cases))
        groups: dict[object, list[int]] = {}
        for place, case in enumerate(cases):
            groups.setdefault(None if self._whole else frozenset(case), []).append(place)
        cells = 0
        for places in groups.values():
            found = self._together(evidence, [cases[place] for place in places], wanted)
            chances[:, places] = found.chances
            log_evidence[places] = found.log_evidence
            cells += found.cells
        if len(starts) > 1:
            totals = np.repeat(np.add.reduceat(chances, starts[:-1]), self.network.sizes, axis=0)
            np.divide(chances, totals, out=chances, where=totals > 0)
        return Marginals(chances, log_evidence, starts, cells)

    def _together(
        self, evidence: Likelihoods, cases: Sequence[Likelihoods], wanted: Collection[int] | None
    ) -> Marginals:
        network = self.network
        if len(cases) == 1:
            evidence = {**evidence, **cases[0]}
            cases = [{}]
        varying = {node: self._by_case(node, evidence, cases) for node in set().union(*cases)}
        shared = {node: likelihood for node, likelihood in evidence.items() if node not in varying}
        seen = {} if self._whole else _certain(shared)
        fixed = {node: likelihood for node, likelihood in shared.items() if node not in seen}
        trees = [self._whole] if self._whole else self._pruned(seen, [*fixed, *varying], wanted)
        cells = len(cases) * sum(tree.plan.cells for tree in trees)
        found = Marginals(np.zeros((network.starts[-1], len(cases))), np.zeros(len(cases)), network.starts, cells)
        for tree in trees:
            step = max(_CELLS_AT_ONCE // (tree.plan.cells or 1), 1)
            for start in range(0, len(cases), step):
                some = slice(start, start + step)
                likelihoods = fixed | {node: each[:, some] for node, each in varying.items()}
                tables, found.log_evidence[some] = tree.calibrated(likelihoods, len(cases[some]), wanted)
                for node, chances in tree.marginals(tables):
                    found.of(node)[:, some] = chances
        for node, state in seen.items():
            found.of(node)[state] = 1
            found.log_evidence[:] += np.log(shared[node][state])
        return found

    def _by_case(self, node: int, evidence: Likelihoods, cases: Sequence[Likelihoods]) -> Array:
        usual = evidence.get(node, np.ones(self.network.sizes[node]))
        return np.ascontiguousarray(np.array([case.get(node, usual) for case in cases]).T)

    def _pruned(
        self, seen: Mapping[int, int], uncertain: Sequence[int], wanted: Collection[int] | None
    ) -> list[JunctionTree]:
        """Trees that hold the wanted nodes between them. A node that is no ancestor of what matters is left out."""
        network = self.network
        core = network.ancestry([*seen, *uncertain])
        least = plan_for(network, core, seen)
        rest = network.ancestry(range(len(network.sizes)) if wanted is None else wanted) - core
        ends = sorted(rest - {parent for node in rest for parent in network.parents[node]})
        enough = max(_WORTH_SPLITTING, 3 * least.cells)

        def parts_for(ends: Sequence[int]) -> list[_Part]:
            nodes = core | network.ancestry(ends)
            if len(ends) <= 1:
                return [(nodes, plan_for(network, nodes, seen))]
            whole = []
            with suppress(TooDenseError):
                whole = [(nodes, plan_for(network, nodes, seen))]
            if whole and _work(whole) <= enough:
                return whole
            split = parts_for(ends[: len(ends) // 2]) + parts_for(ends[len(ends) // 2 :])
            if whole and _work(whole) <= _work(split):
                return whole
            if _work(split) > _MOST_WORK:
                raise TooDenseError(max((each.nodes for _, part in split for each in part.cliques), key=len))
            return split

        return [JunctionTree(network, planned, nodes, seen) for nodes, planned in parts_for(ends)]

    def clash(self, evidence: Likelihoods) -> list[int]:
        """Of evidence that cannot occur, a part that still cannot, and from which no piece can be dropped."""
        kept = dict(evidence)
        for node in evidence:
            rest = {other: likelihood for other, likelihood in kept.items() if other != node}
            with suppress(TooDenseError):
                if self.marginals(rest, wanted=()).log_evidence[0] == -np.inf:
                    kept = rest
        return list(kept)

    def draws(self, evidence: Likelihoods, wanted: Collection[int], count: int, seed: int) -> dict[int, np.ndarray]:
        """The states of at least the wanted nodes. A node's draws do not depend on which others are wanted."""
        network = self.network
        seen = _certain(evidence)
        uncertain = {node: likelihood for node, likelihood in evidence.items() if node not in seen}
        (tree,) = self._pruned(seen, list(uncertain), ())
        states = tree.draws(uncertain, count, np.random.default_rng([seed, 0]))
        states |= {node: np.full(count, state) for node, state in seen.items()}
        needed = network.ancestry(wanted)
        for node in network.order:
            if node in needed and node not in states:
                rows = row_numbers(network.parents[node], states, network.sizes, count)
                table = network.tables[node].reshape(-1, network.sizes[node])
                states[node] = draw_from_rows(table, rows, np.random.default_rng([seed, node + 1]))
        return states


def _certain(evidence: Likelihoods) -> dict[int, int]:
    return {node: int(each.argmax()) for node, each in evidence.items() if np.count_nonzero(each) == 1}


def _work(parts: Sequence[_Part]) -> int:
    return sum(planned.cells for _, planned in parts)
