"""Every operation of a tape, against numpy and scipy for its value and finite differences for its gradient."""

from itertools import product

import numpy as np
import pytest
from scipy import special

from engine.model import graph
from engine.model.arithmetic import FORMULAS
from engine.model.opcodes import Op
from engine.model.tape import WorkspaceLayout
from engine.model.tape_writer import lower_density, lower_values
from engine.model.totals import TiledSum
from tests.engine.mcmc.harness import run_tape, slopes

ANY, POSITIVE, UNIT, NEGATIVE = (-3, 3), (0.2, 12), (0.05, 0.95), (-4, -0.05)
OPERANDS = {
    Op.ADD: (ANY, ANY),
    Op.SUBTRACT: (ANY, ANY),
    Op.MULTIPLY: (ANY, ANY),
    Op.LESS: (ANY, ANY),
    Op.LESS_EQUAL: (ANY, ANY),
    Op.EQUAL: (ANY, ANY),
    Op.FLOOR: (ANY,),
    Op.DIVIDE: (ANY, POSITIVE),
    Op.POWER: (POSITIVE, ANY),
    Op.EXP: (ANY,),
    Op.LOG: (POSITIVE,),
    Op.LOG1P: (POSITIVE,),
    Op.LOG1M_EXP: (NEGATIVE,),
    Op.LOG_ADD_EXP: (ANY, ANY),
    Op.SOFTPLUS: (ANY,),
    Op.INVLOGIT: (ANY,),
    Op.SQRT: (POSITIVE,),
    Op.ABS: (ANY,),
    Op.SIN: (ANY,),
    Op.COS: (ANY,),
    Op.WHERE: ([0, 1], ANY, ANY),
    Op.LOG_GAMMA: (POSITIVE,),
    Op.LOG_RISING: (POSITIVE, POSITIVE),
    Op.LOG_NORMAL_CDF: (ANY,),
    Op.LOG_GAMMA_CDF: (POSITIVE, POSITIVE),
    Op.LOG_GAMMA_TAIL: (POSITIVE, POSITIVE),
    Op.LOG_BETA_CDF: (UNIT, POSITIVE, POSITIVE),
    Op.LOG_BETA_BINOMIAL_CDF: ([0, 2, 5], [7, 11], POSITIVE, POSITIVE),
}
ROWS = 19  # some whole vector registers, and a remainder


def layout_of(variables):
    ends = np.cumsum([0, *(node.size for node in variables)]).tolist()
    return WorkspaceLayout(dict(zip(variables, ends, strict=False)), ends[-1], ends[-1])


def assert_gradient(node, variables, point):
    """Of a weighted sum of the node's elements."""
    root = graph.dot(node, graph.constant(np.linspace(0.5, 1.5, node.size)))
    layout = layout_of(variables)

    def in_numpy(at):
        return graph.evaluate([root], {v: at[start : start + v.size] for v, start in layout.starts.items()})[0].item()

    workspace = run_tape(lower_density(layout, TiledSum(root), graph.ZERO, gradient=True), layout, point)
    assert workspace[layout.results] == pytest.approx(in_numpy(point), rel=1e-11, abs=1e-12)
    expected = slopes(in_numpy, point, step=1e-5)
    assert workspace[layout.gradient : layout.results] == pytest.approx(expected, rel=1e-5, abs=1e-5)


def on_tape(op, *columns):
    variables = [graph.variable(len(column)) for column in columns]
    layout = layout_of(variables)
    tape = lower_values(layout, graph.apply(op, *variables))
    return run_tape(tape, layout, np.concatenate(columns).astype(float))[tape.result :][: len(columns[0])]


def test_no_elementwise_operation_is_left_out():
    assert set(OPERANDS) == set(FORMULAS) == {op for op in Op if Op.VARIABLE < op < Op.GATHER}


@pytest.mark.parametrize("op", OPERANDS, ids=lambda op: op.name)
def test_elementwise_gradients_agree_with_finite_differences_for_any_mix_of_scalars_and_vectors(op):
    rng = np.random.default_rng(op)
    for sizes in product((1, ROWS), repeat=len(OPERANDS[op])):
        operands, values = [], []
        for allowed, size in zip(OPERANDS[op], sizes, strict=True):
            known = isinstance(allowed, list)
            operands.append(graph.constant(rng.choice(allowed, size)) if known else graph.variable(size))
            values += [] if known else [rng.uniform(*allowed, size)]
        variables = [operand for operand in operands if not operand.constant]
        assert_gradient(graph.apply(op, *operands), variables, np.concatenate(values))


# Running sums serve only Gibbs steps, which need no gradient.
BETWEEN_VECTORS = {
    "gather": lambda a, s, rng: graph.gather(a, rng.integers(ROWS, size=50)),
    "scatter": lambda a, s, rng: graph.scatter(a * s, rng.integers(5, size=ROWS), 6),
    "join": lambda a, s, rng: graph.join([s, a * a, s * s, a]),
    "dot": lambda a, s, rng: graph.dot(a, a * s),
    "dot with a scalar": lambda a, s, rng: graph.dot(a, s),
    "square": lambda a, s, rng: graph.dot(a, a) * s,
    "linear": lambda a, s, rng: graph.linear(rng.normal(size=(37, ROWS)), a),
    "shared": lambda a, s, rng: (b := a + s) * b + (b - a) + (s + s),
}


@pytest.mark.parametrize("name", BETWEEN_VECTORS)
def test_gradients_between_vectors_agree_with_finite_differences(name):
    rng, a, s = np.random.default_rng(1), graph.variable(ROWS), graph.variable(1)
    node = BETWEEN_VECTORS[name](a, s, rng)
    assert_gradient(graph.apply(Op.SOFTPLUS, node), [a, s], rng.normal(size=ROWS + 1))


WIDE = np.concatenate([-np.geomspace(700, 1e-12, 200), np.geomspace(1e-12, 700, 200)])
HUGE = np.geomspace(1e-305, 1e305, 500)


@pytest.mark.parametrize(
    ("op", "x", "exact"),
    [
        (Op.EXP, WIDE, np.exp),
        (Op.LOG, HUGE, np.log),
        (Op.LOG, 1 + WIDE[50:350] / 1e3, np.log),
        (Op.LOG1P, HUGE, np.log1p),
        (Op.SOFTPLUS, WIDE, lambda x: np.logaddexp(0, x)),
        (Op.INVLOGIT, WIDE, special.expit),
        (Op.LOG_GAMMA, HUGE[:-10], special.gammaln),
        (Op.LOG_NORMAL_CDF, WIDE[WIDE < 30], special.log_ndtr),
    ],
)
def test_elementary_functions_keep_their_digits_over_the_whole_range(op, x, exact):
    assert on_tape(op, x) == pytest.approx(exact(x), rel=1e-12, abs=0)


def test_elementary_functions_pass_on_infinities_and_nan():
    x = np.array([-np.inf, -1e300, -1, 0, 1e300, np.inf, np.nan])
    with np.errstate(all="ignore"):
        for op, exact in ((Op.EXP, np.exp), (Op.LOG, np.log), (Op.SOFTPLUS, lambda x: np.logaddexp(0, x))):
            np.testing.assert_allclose(on_tape(op, x), exact(x))
