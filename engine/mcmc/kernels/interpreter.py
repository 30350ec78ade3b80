"""Runs a tape. Dispatch is per operation, not per row, and LLVM turns the chains of tests into one jump."""

from math import inf

from engine.mcmc.kernels import curves, elementwise, sequences, unwhitening
from engine.mcmc.kernels.elementwise import times
from engine.mcmc.kernels.native import (
    Floats,
    Record,
    external,
    floats_at,
    inlined,
    instruction_at,
    integers_at,
    kernel,
    reduction,
)
from engine.mcmc.kernels.vectors import add_columns, add_dots, clear, copy
from engine.model.opcodes import INSTRUCTION, Op

_SPACING = INSTRUCTION.itemsize


# Kernels call `interpret` by its symbol. numba would otherwise copy all of it into each, and take twice as long.
run = external("priorwise_interpret")


def interpret(address: int) -> None:
    while True:
        instruction = instruction_at(address)
        op = instruction.op
        if op == Op.END:
            return
        if op == Op.REPEAT:
            address -= sequences.repeat(instruction) * _SPACING
        elif op >= Op.GATHER:
            _between_vectors(instruction, op)
        elif op >= Op.DIVIDE:
            _curved(instruction, op)
        else:
            _straight(instruction, op)
        address += _SPACING


@kernel
def log_density(chain: Record, tape: int) -> float:
    """At the chain's position. Whatever is impossible or not a number counts as −∞."""
    run(tape)
    chain.evaluations += 1
    result = floats_at(chain.density)
    return result[0] if result[1] == 0.0 and abs(result[0]) < inf else -inf


@inlined
def _straight(instruction: Record, op: int) -> None:
    if op == Op.ADD:
        elementwise.add(instruction)
    elif op == Op.SUBTRACT:
        elementwise.subtract(instruction)
    elif op == Op.MULTIPLY:
        elementwise.multiply(instruction)
    elif op == Op.LESS:
        elementwise.less(instruction)
    elif op == Op.LESS_EQUAL:
        elementwise.less_equal(instruction)
    elif op == Op.EQUAL:
        elementwise.equal(instruction)
    elif op == Op.FLOOR:
        elementwise.floor(instruction)


@inlined
def _curved(instruction: Record, op: int) -> None:
    if op == Op.DIVIDE:
        elementwise.divide(instruction)
    elif op == Op.EXP:
        elementwise.exp(instruction)
    elif op == Op.LOG:
        elementwise.log(instruction)
    elif op == Op.LOG1P:
        elementwise.log1p(instruction)
    elif op == Op.SOFTPLUS:
        elementwise.softplus(instruction)
    elif op == Op.INVLOGIT:
        elementwise.invlogit(instruction)
    elif op == Op.SQRT:
        elementwise.sqrt(instruction)
    elif op == Op.ABS:
        elementwise.absolute(instruction)
    elif op == Op.SIN:
        elementwise.sin(instruction)
    elif op == Op.COS:
        elementwise.cos(instruction)
    elif op == Op.WHERE:
        elementwise.where(instruction)
    elif op == Op.POWER:
        elementwise.power(instruction)
    elif op == Op.LOG1M_EXP:
        elementwise.log1m_exp(instruction)
    elif op == Op.LOG_ADD_EXP:
        elementwise.log_add_exp(instruction)
    elif op == Op.LOG_GAMMA:
        elementwise.log_gamma(instruction)
    elif op == Op.LOG_RISING:
        elementwise.log_rising(instruction)
    elif op == Op.LOG_NORMAL_CDF:
        elementwise.log_normal_cdf(instruction)
    elif op == Op.LOG_GAMMA_CDF:
        elementwise.log_gamma_cdf(instruction)
    elif op == Op.LOG_GAMMA_TAIL:
        elementwise.log_gamma_tail(instruction)
    elif op == Op.LOG_BETA_CDF:
        elementwise.log_beta_cdf(instruction)
    elif op == Op.LOG_BETA_BINOMIAL_CDF:
        elementwise.log_beta_binomial_cdf(instruction)


@inlined
def _between_vectors(instruction: Record, op: int) -> None:
    out, a, size = floats_at(instruction.out), floats_at(instruction.a), instruction.size
    if op == Op.ADD_PRODUCT:
        elementwise.add_product(instruction)
    elif op == Op.ADD_DOT:
        out[0] += times(_dot(a, floats_at(instruction.b), size, instruction.flags & 2), _factor(instruction))
    elif op == Op.DOT:
        out[0] = _dot(a, floats_at(instruction.b), size, instruction.flags & 2)
    elif op == Op.GATHER:
        _gather(out, a, instruction.b, size)
    elif op == Op.SCATTER:
        _scatter(out, a, instruction.b, size, _factor(instruction))
    elif op == Op.LINEAR:
        clear(out, size)
        add_columns(out, floats_at(instruction.b), a, size, instruction.c, instruction.d)
    elif op == Op.ADD_TRANSPOSED:
        add_dots(out, floats_at(instruction.b), a, size, instruction.c, instruction.d, _factor(instruction))
    elif op == Op.RUNNING_SUM:
        _running_sum(out, a, size)
    elif op == Op.UNWHITEN:
        unwhitening.unwhiten(instruction)
    elif op == Op.ADD_UNWHITENED:
        unwhitening.add_unwhitened(instruction)
    elif op == Op.CLEAR:
        clear(out, size)
    elif op == Op.COPY:
        copy(out, a, size)
    else:
        _along_rows(instruction, op)


@inlined
def _along_rows(instruction: Record, op: int) -> None:
    if op == Op.FETCH:
        sequences.fetch(instruction)
    elif op == Op.DEPOSIT:
        sequences.deposit(instruction)
    elif op == Op.CARRY:
        sequences.carry(instruction)
    elif op == Op.CARRY_BACK:
        sequences.carry_back(instruction)
    elif op == Op.SUM_PATHS:
        sequences.sum_paths(instruction)
    elif op == Op.CURVE:
        curves.curve(instruction)
    elif op == Op.ADD_CURVE:
        curves.add_curve(instruction)


@inlined
def _factor(instruction: Record) -> float:
    return floats_at(instruction.slopes)[0]


@reduction
def _dot(a: Floats, b: Floats, size: int, b_is_vector: int) -> float:
    total = 0.0
    if b_is_vector:
        for i in range(size):
            total += times(a[i], b[i])
        return total
    for i in range(size):
        total += a[i]
    return times(total, b[0])


@inlined
def _gather(out: Floats, source: Floats, address: int, size: int) -> None:
    index = integers_at(address)
    for i in range(size):
        out[i] = source[index[i]]


@inlined
def _scatter(out: Floats, source: Floats, address: int, size: int, factor: float) -> None:
    """In a sorted table each row would wait for the sum of the last, so four stretches of it take turns."""
    if factor == 0.0:
        return
    index, stretch = integers_at(address), size // 4
    for i in range(stretch):
        out[index[i]] += factor * source[i]
        out[index[i + stretch]] += factor * source[i + stretch]
        out[index[i + 2 * stretch]] += factor * source[i + 2 * stretch]
        out[index[i + 3 * stretch]] += factor * source[i + 3 * stretch]
    for i in range(4 * stretch, size):
        out[index[i]] += factor * source[i]


@inlined
def _running_sum(out: Floats, source: Floats, size: int) -> None:
    total = 0.0
    for i in range(size):
        total += source[i]
        out[i] = total
