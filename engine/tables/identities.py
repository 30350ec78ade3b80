"""Which cells of a column say the same, found in numpy. For a million ids, reading them as labels takes seconds."""

import numpy as np
from numpy.typing import NDArray

from engine.tables.cells import BETWEEN, EXACT
from engine.tables.column import Column
from engine.tables.contents import Contents

_WORD = 8  # bytes
_MIX = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, as in Fibonacci hashing
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(_WORD + 1)], np.uint64)


def identities(column: Column) -> NDArray[np.intp]:
    """A code for each row, shared by cells that are the same but for their case. A missing cell has -1."""
    contents = column.contents
    return column.own_rows(contents.once("identities", lambda: _identities(contents)))


def _identities(contents: Contents) -> NDArray[np.intp]:
    if not len(contents.cells):
        return np.empty(0, np.intp)
    missing = list(contents.notation.missing_labels())
    text = BETWEEN.join([*missing, *(block.text for block in contents.cells.blocks)])
    text = text.replace(EXACT, "")
    folded = text.lower() if text.isascii() else text.casefold()  # the same, but many times quicker
    hashes = _hashes(folded.encode(errors="surrogatepass"))
    # With each cell's place in the low bits, a plain sort does the work of a much slower argsort.
    bits = np.uint64(len(hashes).bit_length())
    keys = np.sort(hashes >> bits << bits | np.arange(len(hashes), dtype=np.uint64))
    places = (keys & ((np.uint64(1) << bits) - np.uint64(1))).astype(np.intp)
    ordered = hashes[places]
    codes = np.empty(len(hashes), np.intp)
    codes[places] = np.cumsum(np.append(False, ordered[1:] != ordered[:-1]))
    renumbered = np.arange(codes.max() + 1)
    renumbered[codes[: len(missing)]] = -1
    return renumbered[codes[len(missing) :]]


def _hashes(text: bytes) -> NDArray[np.uint64]:
    """64 bits for each cell, a word at a time."""
    padded = np.frombuffer(text + bytes(_WORD + 1), np.uint8)
    ends = np.flatnonzero(padded[: len(text) + 1] == 0)
    starts = np.append(0, ends[:-1] + 1)
    words = np.ndarray((len(text) + 1,), "<u8", padded, strides=(1,))
    hashes = np.zeros(len(ends), np.uint64)
    cells: slice | NDArray[np.intp] = slice(None)
    while len(starts):
        mixed = (hashes[cells] ^ (words[starts] & _MASKS[np.minimum(ends - starts, _WORD)])) * _MIX
        hashes[cells] = (mixed ^ (mixed >> np.uint64(32))) * _MIX
        starts = starts + _WORD
        if not (longer := starts < ends).all():
            cells = np.arange(len(hashes))[cells][longer]
            starts, ends = starts[longer], ends[longer]
    return hashes
