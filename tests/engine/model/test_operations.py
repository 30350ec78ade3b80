"""The operations that go along the rows, against plain loops, enumeration and dense algebra."""

from itertools import product

import numpy as np
import pytest
from scipy import special

from engine.model import graph
from engine.model.curves import CurveBasis, coarse_to_fine
from engine.model.functions import less, sin, sqrt, where
from engine.model.sequences import Lagged, Recurrence, carry, sum_paths
from tests.engine.model.test_tape import assert_gradient

EARLIER = np.array([0, 1, 0, 2, 1, 5, 3, 4, 6])
ROWS = len(EARLIER)


def value_of(node, variables, point):
    parts = np.split(point, np.cumsum([each.size for each in variables])[:-1], axis=-1)
    return graph.evaluate([node], dict(zip(variables, parts, strict=True)))[0]


@pytest.mark.parametrize("sizes", list(product((1, ROWS), repeat=3)))
def test_a_carry_takes_on_the_earlier_rows_value(sizes):
    variables = [graph.variable(size) for size in sizes]
    point = np.random.default_rng(1).uniform(0.2, 1.5, sum(sizes))
    added, factor, damping = (np.broadcast_to(value_of(each, variables, point), ROWS) for each in variables)
    expected = np.zeros(ROWS)
    for row, before in enumerate(EARLIER):
        expected[row] = added[row] + factor[row] * expected[before] / (1 + damping[row] * expected[before])
    node = carry(variables[0], variables[1], EARLIER, variables[2])
    assert value_of(node, variables, np.array([point, point]))[1] == pytest.approx(expected)
    assert_gradient(node, variables, point)


def test_a_recurrence_solves_its_formulas_row_by_row():
    shocks, rate, known = graph.variable(ROWS), graph.variable(1), np.linspace(1, 2, ROWS)
    shock, own_rate, weight, p, q = (graph.variable(1) for _ in range(5))
    twice = EARLIER[EARLIER]
    results = sqrt(1 + p * p) * own_rate + shock * weight + q, where(less(1.5, weight), sin(p * q), own_rate) + shock
    body = Recurrence((shock, own_rate, weight), (Lagged(p, EARLIER), Lagged(q, twice)), results)
    first = graph.constant(np.arange(ROWS) == EARLIER)
    masked = graph.variable(1)
    body = Recurrence(
        (*body.inputs, masked), body.links, tuple(where(masked, 0.3 * shock, result) for result in body.results)
    )
    a, b = body.solved([shocks, rate, graph.constant(known), first])
    point = np.random.default_rng(2).uniform(0.2, 0.9, ROWS + 1)
    x, y = 0.3 * point[:-1], 0.3 * point[:-1]
    for row in np.flatnonzero(np.arange(ROWS) != EARLIER):
        last, other = x[EARLIER[row]], y[twice[row]]
        x[row] = np.hypot(1, last) * point[-1] + point[row] * known[row] + other
        y[row] = (np.sin(last * other) if known[row] > 1.5 else point[-1]) + point[row]
    assert value_of(a * b, [shocks, rate], np.array([point, point]))[1] == pytest.approx(x * y)
    assert_gradient(a * b + rate * shocks, [shocks, rate], point)


@pytest.mark.parametrize("states", [2, 3])
def test_paths_add_up_as_they_do_one_by_one(states):
    rows, variables = 4, [graph.variable(4) for _ in range(states**2)]
    barred = graph.constant(np.array([0, 0, -np.inf, 0]))
    moves = [variables[i * states + j] + (barred if i > j else 0.0) for i in range(states) for j in range(states)]
    point = np.random.default_rng(3).normal(-300, 2, states**2 * rows)
    logs = point.reshape(states, states, rows) + np.tril(np.ones((states, states)), -1)[..., None] * [0, 0, -1e9, 0]
    paths = product(range(states), repeat=rows)
    expected = special.logsumexp([logs[(0, *path[:-1]), path, range(rows)].sum() for path in paths])
    node = sum_paths(moves, rows)
    assert value_of(node, variables, point) == pytest.approx(expected)
    assert_gradient(node, variables, point)


def curve_at(count):
    places = np.random.default_rng(4).uniform(0, 10, count)
    return CurveBasis(places[coarse_to_fine(places)], np.linspace(0, 3, count))


@pytest.mark.parametrize("length", [0.01, 0.3, 2, 50])
def test_a_curve_has_the_covariance_of_its_definition(length):
    curve, scores = curve_at(60), graph.variable(60)
    root = graph.evaluate([curve.of(graph.constant(length), scores).heights], {scores: np.eye(60)})[0]
    gaps = curve.places - curve.places[:, None]
    assert root.T @ root == pytest.approx(np.exp(-(gaps**2) / (2 * length**2)), abs=1e-9)


@pytest.mark.parametrize("length", [0.4, 3])
def test_whitened_scores_give_a_curve_its_normal_posterior(length):
    curve, z, pull = curve_at(25), graph.variable(25), np.sin(np.arange(25))
    parts = curve.of(graph.constant(length), z, graph.constant(4.0), graph.constant(pull))
    points = np.vstack([np.zeros(25), np.eye(25)])
    heights, scores, log_volume = graph.evaluate(parts, {z: points})
    prior = np.exp(-((curve.places - curve.places[:, None]) ** 2) / (2 * length**2))
    covariance = np.linalg.solve(np.eye(25) + prior * 4 * curve.curvatures, prior)
    assert heights[0] == pytest.approx(covariance @ pull, abs=1e-7)
    assert (heights[1:] - heights[0]).T @ (heights[1:] - heights[0]) == pytest.approx(covariance, abs=1e-7)
    assert log_volume[0, 0] == pytest.approx(np.linalg.slogdet(scores[1:] - scores[0])[1])
    operands = np.hstack([np.tile([length, 4], (26, 1)), scores, np.tile(pull, (26, 1))])
    assert curve.whitened(operands) == pytest.approx(points, abs=1e-9)


@pytest.mark.parametrize("plain", [False, True])
def test_the_gradient_of_a_curve_agrees_with_finite_differences(plain):
    variables = [graph.variable(size) for size in (1, 7, 1, 7)][: 2 if plain else 4]
    point = np.append(1.2, np.random.default_rng(5).uniform(0.2, 1, 7 if plain else 15))
    assert_gradient(graph.join(curve_at(7).of(*variables)), variables, point)
