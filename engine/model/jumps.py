"""Finds continuous unknowns at which the density jumps, such as a threshold. A gradient cannot see a jump."""

import numpy as np

from engine.model.arithmetic import COMPARING
from engine.model.graph import Node, evaluate, ordered, variables
from engine.model.model import Model
from engine.model.opcodes import Op


def jumping_unknowns(model: Model) -> set[Node]:
    found: set[Node] = set()
    inputs = (node for line in model.lines for node in line.distribution.inputs if not node.constant)
    for formula in dict.fromkeys(inputs):
        for test in ordered([formula]):
            if test.op in COMPARING:
                compared = {node for node in variables(test) if not node.whole}
                if compared and not _continuous(formula, test, model):
                    found |= compared
    return found


def _continuous(formula: Node, test: Node, model: Model) -> bool:
    """Whether both answers of the comparison agree where it flips, as in where(x < knot, 0, x − knot).

    It is tried at arbitrary values. A wrong verdict would cost speed, never correctness.
    """
    generator = np.random.default_rng(0)
    given = {unknown.node: generator.uniform(0.2, 0.8, unknown.node.size) for unknown in model.latents}
    left, right = test.operands
    moved, edge = (left, right) if left.op is Op.VARIABLE or right.constant else (right, left)
    edges = evaluate([edge], given)[0]
    for row in np.unique(np.linspace(0, edges.size - 1, 3).astype(int)) if edges.size else ():
        at_edge = np.full(moved.size, edges[row]) if moved.size != edges.size else edges
        cases = (given | {moved: at_edge, test: np.full(test.size, answer)} for answer in (0.0, 1.0))
        no, yes = (np.broadcast_to(evaluate([formula], case)[0], formula.size) for case in cases)
        rows = [row] if formula.size == edges.size else slice(None)
        if not np.allclose(no[rows], yes[rows], rtol=1e-6, atol=1e-9 * abs(edges[row])):
            return False
    return True
