"""Operations that go through the rows in order: see `engine.model.sequences` for what they compute."""

from math import inf

from engine.mcmc.kernels.elementary import exp, log
from engine.mcmc.kernels.elementwise import times
from engine.mcmc.kernels.native import Record, floats_at, inlined, integers_at, kernel, shifted
from engine.mcmc.kernels.vectors import clear, copy
from engine.model.opcodes import WANTED


@kernel
def carry(instruction: Record) -> None:
    """After the slopes by its three operands come those by the earlier value."""
    size, flags, out = instruction.size, instruction.flags, floats_at(instruction.out)
    added, factors, dampings = floats_at(instruction.a), floats_at(instruction.b), floats_at(instruction.c)
    earlier, slopes = integers_at(instruction.d), floats_at(instruction.slopes)
    for i in range(size):
        factor, damping = factors[i if flags & 2 else 0], dampings[i if flags & 4 else 0]
        before = out[earlier[i]] if earlier[i] != i else 0.0
        share = 1.0
        if damping != 0.0:
            share = 1.0 / (1.0 + damping * before)
        kept = before * share
        out[i] = added[i] + times(factor, kept)
        slopes[i], slopes[size + i], slopes[2 * size + i] = 1.0, kept, -factor * kept * kept
        slopes[3 * size + i] = factor * share * share if earlier[i] != i else 0.0


@kernel
def carry_back(instruction: Record) -> None:
    """Add to each row's derivative what reaches it through later rows."""
    adjoints, slopes, earlier = floats_at(instruction.out), floats_at(instruction.a), integers_at(instruction.b)
    for i in range(instruction.size - 1, -1, -1):
        adjoints[earlier[i]] += times(adjoints[i], slopes[i])


@inlined
def fetch(instruction: Record) -> None:
    floats_at(instruction.out)[0] = floats_at(instruction.a)[_row(instruction)]


@inlined
def deposit(instruction: Record) -> None:
    floats_at(instruction.out)[_row(instruction)] += floats_at(instruction.a)[0]


@inlined
def _row(instruction: Record) -> int:
    return integers_at(instruction.b)[int(floats_at(instruction.c)[0])]


@inlined
def repeat(instruction: Record) -> int:
    """Count a turn of a loop. Gives how many instructions to go back."""
    turns = floats_at(instruction.out)
    turns[0] += 1.0
    return instruction.b if turns[0] < instruction.size else 0


@kernel
def sum_paths(instruction: Record) -> None:
    """The scaled forward algorithm (Rabiner 1989). The slopes are the chances of each move, given all the rows."""
    states, logs, moves = instruction.b, floats_at(instruction.a), floats_at(instruction.slopes)
    rows = instruction.size // (states * states)
    scales = shifted(moves, instruction.size)
    filtered = shifted(scales, rows)
    for t in range(rows):
        scales[t] = -inf
    for pair in range(states * states):
        start = pair * rows
        for t in range(rows):
            scales[t] = logs[start + t] if logs[start + t] > scales[t] else scales[t]
    for pair in range(states * states):
        start = pair * rows
        for t in range(rows):
            moves[start + t] = exp(logs[start + t] - scales[t])
    total = 0.0
    clear(filtered, states)
    filtered[0] = 1.0
    for t in range(rows):
        before, now, mass = shifted(filtered, t * states), shifted(filtered, (t + 1) * states), 0.0
        for j in range(states):
            reached = 0.0
            for i in range(states):
                reached += before[i] * moves[(i * states + j) * rows + t]
            now[j] = reached
            mass += reached
        total += scales[t] + log(mass)
        scales[t] = 1.0 / mass
        for j in range(states):
            now[j] *= scales[t]
    floats_at(instruction.out)[0] = total
    if instruction.flags >> WANTED:
        _smooth(instruction, states, rows)


@inlined
def _smooth(instruction: Record, states: int, rows: int) -> None:
    moves = floats_at(instruction.slopes)
    scales = shifted(moves, instruction.size)
    filtered = shifted(scales, rows)
    ahead, behind = shifted(filtered, rows * states), shifted(filtered, (rows + 1) * states)
    for j in range(states):
        ahead[j] = 1.0
    for t in range(rows - 1, -1, -1):
        for i in range(states):
            chance, onward = filtered[t * states + i], 0.0
            for j in range(states):
                place = (i * states + j) * rows + t
                weight = times(moves[place], ahead[j]) * scales[t]
                moves[place] = times(chance, weight)
                onward += weight
            behind[i] = onward
        copy(ahead, behind, states)
