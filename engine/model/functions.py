"""Mathematical functions of nodes, so that a density reads as it does in a textbook."""

from functools import partial

from engine.model.graph import ONE, Node, Operand, apply, as_node
from engine.model.opcodes import Op

absolute = partial(apply, Op.ABS)
cos = partial(apply, Op.COS)
equal = partial(apply, Op.EQUAL)
exp = partial(apply, Op.EXP)
floor = partial(apply, Op.FLOOR)
invlogit = partial(apply, Op.INVLOGIT)
less = partial(apply, Op.LESS)
less_equal = partial(apply, Op.LESS_EQUAL)
log = partial(apply, Op.LOG)
log1m_exp = partial(apply, Op.LOG1M_EXP)
log1p = partial(apply, Op.LOG1P)
log_add_exp = partial(apply, Op.LOG_ADD_EXP)
log_beta_binomial_cdf = partial(apply, Op.LOG_BETA_BINOMIAL_CDF)
log_beta_cdf = partial(apply, Op.LOG_BETA_CDF)
log_gamma = partial(apply, Op.LOG_GAMMA)
log_gamma_cdf = partial(apply, Op.LOG_GAMMA_CDF)
log_gamma_tail = partial(apply, Op.LOG_GAMMA_TAIL)
log_normal_cdf = partial(apply, Op.LOG_NORMAL_CDF)
log_rising = partial(apply, Op.LOG_RISING)
sin = partial(apply, Op.SIN)
softplus = partial(apply, Op.SOFTPLUS)
sqrt = partial(apply, Op.SQRT)
where = partial(apply, Op.WHERE)


def square(x: Node) -> Node:
    return x * x


def logit(p: Node) -> Node:
    return log(p) - log(1 - p)


def ceiling(x: Node) -> Node:
    return x if x.whole else -floor(-x)


def power(base: Node, exponent: Node) -> Node:
    if not base.constant:
        if exponent.equals(0) or exponent.equals(1) or exponent.equals(2):
            return ONE if exponent.equals(0) else base if exponent.equals(1) else base * base
        if exponent.equals(0.5):
            return sqrt(base)
    if base.range[0] >= 0 and not (base.constant and exponent.constant):
        return exp(exponent * log(base))  # unlike pow, this vectorises
    return apply(Op.POWER, base, exponent)


def larger(first: Operand, second: Operand) -> Node:
    a, b = as_node(first), as_node(second)
    result = where(less_equal(a, b), b, a) if a.range[0] < b.range[1] else a
    if result.op is Op.WHERE and result is not a and result is not b:
        result.range = max(a.range[0], b.range[0]), max(a.range[1], b.range[1])
    return result


def smaller(first: Operand, second: Operand) -> Node:
    a, b = as_node(first), as_node(second)
    result = where(less_equal(b, a), b, a) if b.range[0] < a.range[1] else a
    if result.op is Op.WHERE and result is not a and result is not b:
        result.range = min(a.range[0], b.range[0]), min(a.range[1], b.range[1])
    return result
