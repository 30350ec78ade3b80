"""Lays a directed graph out in layers, with causes above their effects (Sugiyama, Tagawa and Toda, 1981)."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from statistics import fmean

from engine.figures.rect import Point

GAP_ACROSS = 16
GAP_DOWN = 66
_SWEEPS = 4
_LONGEST_LOOSE_ROW = 4  # of nodes with no arrows, unless a layer is longer


@lru_cache(maxsize=8)
def layered(sizes: tuple[Point, ...], parents: tuple[tuple[int, ...], ...]) -> list[Point]:
    """The top left corner of each box, given its width and height. A cycle is cut somewhere."""
    children: list[list[int]] = [[] for _ in parents]
    for node, above in enumerate(parents):
        for parent in above:
            children[parent].append(node)
    layers = _layers(parents, children)
    middles = [0.0] * len(sizes)
    for layer in layers:
        _place(layer, middles, sizes)
    for _ in range(_SWEEPS):
        for order, neighbours in ((layers[1:], parents), (layers[-2::-1], children)):
            for layer in order:
                for node in layer:
                    middles[node] = fmean([middles[other] for other in neighbours[node]] or [middles[node]])
                _place(layer, middles, sizes)
    corners = [(0.0, 0.0)] * len(sizes)
    top = 0.0
    for layer in layers:
        for node in layer:
            corners[node] = round(middles[node] - sizes[node][0] / 2), top
        top += max(sizes[node][1] for node in layer) + min(GAP_DOWN + 4 * max(len(layer) - 6, 0), 3 * GAP_DOWN)
    return corners


def _layers(parents: Sequence[Sequence[int]], children: Sequence[Sequence[int]]) -> list[list[int]]:
    """Each node lies below its parents, and as near to its children as it can."""
    waiting = {node: len(above) for node, above in enumerate(parents)}
    ready = [node for node, count in waiting.items() if not count]
    depths: dict[int, int] = {}
    while waiting:
        node = ready.pop() if ready else next(iter(waiting))
        del waiting[node]
        depths[node] = max((depths[parent] + 1 for parent in parents[node] if parent in depths), default=0)
        for child in filter(waiting.__contains__, children[node]):
            waiting[child] -= 1
            if not waiting[child]:
                ready.append(child)
    for node in reversed(depths):
        depths[node] = max(min((depths[child] - 1 for child in children[node]), default=0), depths[node])
    by_depth: dict[int, list[int]] = {}
    loose: list[int] = []
    for node in range(len(parents)):
        (by_depth.setdefault(depths[node], []) if parents[node] or children[node] else loose).append(node)
    layers = [by_depth[depth] for depth in sorted(by_depth)]
    length = max(_LONGEST_LOOSE_ROW, round(len(loose) ** 0.5), *map(len, layers))
    return layers + [loose[start : start + length] for start in range(0, len(loose), length)]


def _place(layer: list[int], middles: list[float], sizes: Sequence[Point]) -> None:
    """Sorts a layer by its `middles`, and moves them as little as keeps the boxes apart (pool adjacent violators)."""
    layer.sort(key=middles.__getitem__)
    widths = [sizes[node][0] + GAP_ACROSS for node in layer]
    offsets = [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    blocks: list[tuple[float, int]] = []  # the mean shift of some neighbours, and their number
    for node, offset in zip(layer, offsets, strict=True):
        shift, count = middles[node] - offset, 1
        while blocks and blocks[-1][0] > shift:
            earlier, others = blocks.pop()
            shift = (earlier * others + shift * count) / (others + count)
            count += others
        blocks.append((shift, count))
    shifts = [shift for shift, count in blocks for _ in range(count)]
    for node, offset, shift in zip(layer, offsets, shifts, strict=True):
        middles[node] = offset + shift
