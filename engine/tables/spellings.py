"""The distinct texts of a column, numbered in order of first appearance."""

from collections import defaultdict
from itertools import count

import numpy as np

from engine.tables.cells import BETWEEN, EXACT, Cells

_MANY_ROWS = 50_000
_LONGEST_SORTED = 64  # bytes
_WORD = 8  # bytes
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(_WORD + 1)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, as in Fibonacci hashing


def spellings_of(cells: Cells) -> tuple[np.ndarray, list[str]]:
    """Each row's place among the texts, and the texts."""
    if len(cells) >= _MANY_ROWS:
        sample = cells.sample()
        if 2 * len(set(sample)) > len(sample) and (found := by_sorting(cells)):
            return found
    return by_dictionary(cells)


def by_dictionary(cells: Cells) -> tuple[np.ndarray, list[str]]:
    seen: dict[str, int] = defaultdict(count().__next__)
    codes = np.empty(len(cells), np.int32)
    start = 0
    for block in cells.blocks:
        codes[start : start + block.size] = list(map(seen.__getitem__, block.text.replace(EXACT, "").split(BETWEEN)))
        start += block.size
    return codes, list(seen)


def by_sorting(cells: Cells) -> tuple[np.ndarray, list[str]] | None:
    """For a long column of ids, whose dictionary would outgrow the processor's cache.

    None if a cell is long, or if two texts have the same hash.
    """
    text = BETWEEN.join(block.text for block in cells.blocks).replace(EXACT, "")
    data = np.frombuffer(text.encode("utf-8", "surrogatepass") + bytes(_LONGEST_SORTED + _WORD), np.uint8)
    ends = np.flatnonzero(data == 0)[: len(cells)]
    starts = np.append(0, ends[:-1] + 1)
    lengths = ends - starts
    if lengths.max() > _LONGEST_SORTED:
        return None
    at_each_byte: np.ndarray = np.ndarray(len(data) - _WORD, "<u8", data, strides=(1,))
    offsets = range(0, max(int(lengths.max()), 1), _WORD)
    words = [at_each_byte[starts + offset] & _MASKS[np.clip(lengths - offset, 0, _WORD)] for offset in offsets]
    hashes = words[0]
    for word in words[1:]:
        hashes = hashes * _MIXER
        hashes = (hashes ^ hashes >> np.uint64(32)) + word
    first = _first_alike(hashes)
    if len(words) > 1 and any((word != word[first]).any() for word in words):
        return None
    is_first = first == np.arange(len(first))
    names = data[: ends[-1] + 1][np.repeat(is_first, lengths + 1)].tobytes().decode("utf-8", "surrogatepass")
    return (np.cumsum(is_first, dtype=np.int32) - 1)[first], names.split(BETWEEN)[:-1]


def _first_alike(values: np.ndarray) -> np.ndarray:
    """For each row, the first that has its value."""
    order = np.argsort(values).astype(np.int32)
    ordered = values[order]
    run_starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    first = np.empty(len(values), np.int32)
    first[order] = np.repeat(np.minimum.reduceat(order, run_starts), np.diff(run_starts, append=len(values)))
    return first
