"""Quadratics that stand in for reported averages over very many rows, which would cost more than the draws do.

Such an average is smooth, and a posterior from so many rows is narrow. It has no bearing on where the chains go.
"""

from collections.abc import Generator
from itertools import accumulate

import numpy as np

from engine.mcmc.ensemble import Ensemble
from engine.mcmc.metric import NormalApproximation
from engine.model.arithmetic import STEPWISE, Array
from engine.model.graph import ONE, Node, constant, gather, join, linear, ordered
from engine.model.opcodes import Op
from engine.model.tape import Tape
from engine.model.tape_writer import lower_values

_MANY_ROWS = 5000
_MOST_DIMENSIONS = 40  # at which the fit takes a quarter of the passes of a default run
_SPARE_POINTS = 40  # beyond the quadratic's terms, by which its error is judged
_REACH = 1.5  # the points are spread so much wider than the posterior
_TOLERANCE = 0.003  # of a quantity's sd: a fifth of the Monte Carlo error of its mean in a default run


def _is_smooth_average(report: Node) -> bool:
    nodes = ordered([report])
    long = any(node.op is Op.DOT and node.operands[0].size >= _MANY_ROWS for node in nodes)
    return long and not any(node.op in STEPWISE or node.op is Op.ABS for node in nodes)


def _terms(scores: Array) -> Array:
    first, second = np.triu_indices(scores.shape[1])
    return np.column_stack([np.ones(len(scores)), scores, scores[:, first] * scores[:, second]])


def _terms_at(position: Node, normal: NormalApproximation) -> Node:
    """The same as a graph."""
    whitening = np.linalg.inv(normal.metric.moves(np.eye(position.size))).T
    scores = linear(whitening, position - constant(normal.centre))
    first, second = np.triu_indices(position.size)
    return join([ONE, scores, gather(scores, first) * gather(scores, second)])


def quick_report(
    ensemble: Ensemble, normal: NormalApproximation, generator: np.random.Generator
) -> Generator[None, None, Tape | None]:
    """For a posterior that is all but `normal`. An average that its quadratic does not match stays as it is."""
    posterior = ensemble.posterior
    dimension = posterior.layout.dimension
    reports = list(posterior.reports)
    averages = [place for place, report in enumerate(reports) if _is_smooth_average(report)]
    if not averages or dimension > _MOST_DIMENSIONS:
        return None
    count = (dimension + 1) * (dimension + 2) // 2
    scores = _REACH * generator.standard_normal((count + count // 8 + _SPARE_POINTS, dimension))
    values = yield from ensemble.reports(normal.centre + normal.metric.moves(scores))
    terms = _terms(scores)
    weights = np.linalg.solve(terms.T @ terms, terms.T @ values)
    errors = np.sqrt(((values - terms @ weights) ** 2).sum(axis=0) / (len(scores) - count))
    matches = errors <= _TOLERANCE * values.std(axis=0) / _REACH
    graph = _terms_at(join([block.coordinate for block in posterior.places]), normal)
    starts = [0, *accumulate(report.size for report in reports)]
    for place in averages:
        if matches[own := slice(starts[place], starts[place + 1])].all():
            reports[place] = linear(weights[:, own].T, graph)
    tape = lower_values(posterior.layout, join(reports))
    return tape if tape.cost < posterior.report_tape.cost and tape.room <= posterior.report_tape.room else None
