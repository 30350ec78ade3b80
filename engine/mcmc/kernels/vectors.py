"""Small linear algebra."""

from engine.mcmc.kernels.native import Floats, inlined, kernel, reduction, shifted


@inlined
def copy(out: Floats, source: Floats, size: int) -> None:
    for i in range(size):
        out[i] = source[i]


@inlined
def clear(out: Floats, size: int) -> None:
    for i in range(size):
        out[i] = 0.0


@inlined
def add_scaled(out: Floats, source: Floats, factor: float, size: int) -> None:
    for i in range(size):
        out[i] += factor * source[i]


@reduction
def dot(a: Floats, b: Floats, size: int) -> float:
    total = 0.0
    for i in range(size):
        total += a[i] * b[i]
    return total


@kernel
def add_columns(out: Floats, matrix: Floats, weights: Floats, size: int, columns: int, spacing: int) -> None:
    """out += matrix · weights, four columns at a pass to spare loads and stores."""
    grouped = columns & ~3
    for j in range(0, grouped, 4):
        column = shifted(matrix, j * spacing)
        a, b, c, d = weights[j], weights[j + 1], weights[j + 2], weights[j + 3]
        for i in range(size):
            out[i] += (
                a * column[i] + b * column[i + spacing] + c * column[i + 2 * spacing] + d * column[i + 3 * spacing]
            )
    for j in range(grouped, columns):
        add_scaled(out, shifted(matrix, j * spacing), weights[j], size)


@reduction
def _four_dots(column: Floats, vector: Floats, size: int, spacing: int) -> tuple[float, float, float, float]:
    a = b = c = d = 0.0
    for i in range(size):
        a += vector[i] * column[i]
        b += vector[i] * column[i + spacing]
        c += vector[i] * column[i + 2 * spacing]
        d += vector[i] * column[i + 3 * spacing]
    return a, b, c, d


@kernel
def add_dots(out: Floats, matrix: Floats, vector: Floats, size: int, columns: int, spacing: int, factor: float) -> None:
    """out += factor · matrixᵀ · vector"""
    if factor == 0.0:
        return
    grouped = columns & ~3
    for j in range(0, grouped, 4):
        a, b, c, d = _four_dots(shifted(matrix, j * spacing), vector, size, spacing)
        out[j] += factor * a
        out[j + 1] += factor * b
        out[j + 2] += factor * c
        out[j + 3] += factor * d
    for j in range(grouped, columns):
        out[j] += factor * dot(shifted(matrix, j * spacing), vector, size)
