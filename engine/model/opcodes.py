"""What a tape is made of. The lowering writes these instructions and the kernels run them."""

from enum import IntEnum, auto

import numpy as np


class Op(IntEnum):
    END = 0

    # Leaves of a graph. They never reach a tape.
    CONSTANT = auto()
    VARIABLE = auto()

    # Element by element. An operand of one element stands for all.
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()  # zero times anything is zero, so that 0 · log 0 and masked rows do no harm
    LESS = auto()
    LESS_EQUAL = auto()
    EQUAL = auto()
    FLOOR = auto()
    DIVIDE = auto()
    POWER = auto()
    EXP = auto()
    LOG = auto()
    LOG1P = auto()
    LOG1M_EXP = auto()
    LOG_ADD_EXP = auto()
    SOFTPLUS = auto()
    INVLOGIT = auto()
    SQRT = auto()
    ABS = auto()
    SIN = auto()
    COS = auto()
    WHERE = auto()
    LOG_GAMMA = auto()
    LOG_RISING = auto()  # log Γ(a + k) − log Γ(a)
    LOG_NORMAL_CDF = auto()
    LOG_GAMMA_CDF = auto()  # (x, shape)
    LOG_GAMMA_TAIL = auto()
    LOG_BETA_CDF = auto()  # (x, a, b)
    LOG_BETA_BINOMIAL_CDF = auto()  # (k, n, a, b)

    # Between vectors of different lengths.
    GATHER = auto()
    SCATTER = auto()  # adds each element to the group that its index names
    JOIN = auto()  # operands end to end; a tape does it by copying
    DOT = auto()
    LINEAR = auto()  # a constant matrix times a vector
    RUNNING_SUM = auto()

    # Their nodes' data work them out in numpy: see `sequences`, `curves` and `arrowhead`.
    CARRY = auto()
    RECURRENCE = auto()  # a tape does it by a loop
    SUM_PATHS = auto()
    CURVE = auto()
    UNWHITEN = auto()

    # On tapes only, mostly for the backward pass.
    CLEAR = auto()
    COPY = auto()
    ADD_PRODUCT = auto()
    ADD_DOT = auto()
    ADD_TRANSPOSED = auto()
    CARRY_BACK = auto()
    ADD_CURVE = auto()
    ADD_UNWHITENED = auto()
    FETCH = auto()  # the element that the index `b` names for the turn of a loop, which is counted at `c`
    DEPOSIT = auto()  # adds to that element
    REPEAT = auto()  # goes back `b` instructions, until `out` has counted `size` turns


# `out`, the operands `a` to `d` and `slopes` are addresses. An operation with a curved result writes its derivative
# by operand j at slopes + j * size. Bit j of `flags` says that operand j is a vector, and bit 4 + j that its
# derivative is wanted. LINEAR and ADD_TRANSPOSED keep the matrix in `b`, its columns in `c` and their spacing in `d`.
# SCATTER and the ADD_ operations multiply what they add by the one number at `slopes`.
INSTRUCTION = np.dtype([(name, np.int64) for name in ("op", "size", "flags", "out", "a", "b", "c", "d", "slopes")])
WANTED = 4

CURVE_VECTORS = 10  # in the room of a CURVE, which also holds six matrices
NEGLIGIBLE_VARIANCE = 1e-10  # of a curve at a place, given its values at others
