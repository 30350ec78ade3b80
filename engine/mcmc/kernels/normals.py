"""Maps between a standard normal and one with any centre and shape: see `Metric`."""

from engine.mcmc.kernels.native import Floats, Record, floats_at, kernel
from engine.mcmc.kernels.vectors import add_columns, add_dots, clear


@kernel
def stretch(chain: Record, normal: Record, target: Floats, undo: bool) -> None:
    """target += U diag(stretches) Uᵀ target, or the inverse."""
    size, rank, loadings = chain.dimension, normal.rank, floats_at(chain.loadings)
    clear(loadings, rank)
    add_dots(loadings, floats_at(normal.directions), target, size, rank, size, 1.0)
    stretches = floats_at(normal.stretches)
    for j in range(rank):
        loadings[j] *= -stretches[j] / (1.0 + stretches[j]) if undo else stretches[j]
    add_columns(target, floats_at(normal.directions), loadings, size, rank, size)


@kernel
def displace(chain: Record, normal: Record, position: Floats, start: Floats, move: Floats, time: float) -> None:
    """Put `position` where a standard `move` carries `start`. The move is used up."""
    scales = floats_at(normal.scales)
    if normal.rank:
        stretch(chain, normal, move, False)
    for i in range(chain.dimension):
        position[i] = start[i] + time * scales[i] * move[i]


@kernel
def standardise(chain: Record, normal: Record, position: Floats, offset: Floats) -> None:
    """The standard move that carries the centre to `position`."""
    centre, scales = floats_at(normal.centre), floats_at(normal.scales)
    for i in range(chain.dimension):
        offset[i] = (position[i] - centre[i]) / scales[i]
    if normal.rank:
        stretch(chain, normal, offset, True)
