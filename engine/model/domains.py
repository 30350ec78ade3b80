"""The logs and roots that a formula cannot do without, whose arguments must therefore not be negative."""

from collections.abc import Sequence

from engine.model.arithmetic import STEPWISE
from engine.model.graph import SELF_EVALUATING, Node, ordered
from engine.model.opcodes import Op


def unavoidable_arguments(roots: Sequence[Node]) -> list[Node]:
    """Leaves out those that cannot be negative anyway."""
    reached = dict.fromkeys(roots)
    waiting = list(reached)
    while waiting:
        fresh = [operand for operand in _always_used(waiting.pop()) if operand not in reached]
        reached.update(dict.fromkeys(fresh))
        waiting += fresh
    return [node.operands[0] for node in reached if node.op in (Op.LOG, Op.SQRT) and node.operands[0].range[0] < 0]


def _always_used(node: Node) -> Sequence[Node]:
    """The operands that spoil the result if any element of theirs is not a number."""
    if node.op in STEPWISE or node.op in (Op.WHERE, Op.GATHER, Op.POWER) or node.op in SELF_EVALUATING:
        return ()
    if node.op in (Op.MULTIPLY, Op.DOT):
        a, b = node.operands
        return [operand for operand, other in ((a, b), (b, a)) if not _can_mask(other, operand)]
    return node.operands


def _can_mask(factor: Node, other: Node) -> bool:
    """Zero times anything is zero."""
    if factor.constant:
        return other.size > 1 and not factor.data.all()
    return any(
        node.op in STEPWISE or node.op is Op.WHERE or (node.whole and not node.constant) for node in ordered([factor])
    )
