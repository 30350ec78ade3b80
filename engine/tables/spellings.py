"""Which cells of a column say the same. Long columns of ids are hashed and sorted, as a dictionary would be slow."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count

import numpy as np

from engine.tables.cells import BETWEEN, EXACT, Cells, joined_text

_MANY_ROWS = 50_000
_LONGEST_SORTED = 64  # bytes
_WORD = 8  # bytes
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(_WORD + 1)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, as in Fibonacci hashing


def spellings_of(cells: Cells) -> tuple[np.ndarray, list[str]]:
    """Each row's place among the distinct texts, and the texts in order of first appearance."""
    if len(cells) >= _MANY_ROWS:
        sample = cells.sample()
        if 2 * len(set(sample)) > len(sample) and (found := by_sorting(cells)):
            return found
    return by_dictionary(cells)


def identities(cells: Cells, missing: Iterable[str]) -> np.ndarray:
    """A code for each row, shared by cells that are the same but for their case. A missing cell has -1.

    No text is kept or compared, so two of a million long ids pass for one about once in thirty million columns.
    """
    markers = list(missing)
    hashes = np.empty(len(markers) + len(cells), np.uint64)
    start = 0
    for text in chain(markers, map(joined_text, cells.batches())):
        own = _Encoded(text.lower() if text.isascii() else text.casefold()).hashes()  # the same, but far quicker
        hashes[start : start + len(own)] = own
        start += len(own)
    codes, firsts = _numbered(hashes)
    renumbered = np.arange(len(firsts), dtype=np.int32)
    renumbered[codes[: len(markers)]] = -1
    return renumbered[codes[len(markers) :]]


def by_dictionary(cells: Cells) -> tuple[np.ndarray, list[str]]:
    seen: dict[str, int] = defaultdict(count().__next__)
    codes = np.empty(len(cells), np.int32)
    start = 0
    for block in cells.blocks:
        codes[start : start + block.size] = list(map(seen.__getitem__, block.text.replace(EXACT, "").split(BETWEEN)))
        start += block.size
    return codes, list(seen)


def by_sorting(cells: Cells) -> tuple[np.ndarray, list[str]] | None:
    """None if a cell is long, or if two texts have the same hash."""
    batches = [_Encoded(joined_text(batch)) for batch in cells.batches()]
    longest = max(int(batch.lengths.max()) for batch in batches)
    if longest > _LONGEST_SORTED:
        return None
    codes, firsts = _numbered(np.concatenate([batch.hashes() for batch in batches]))
    if longest > _WORD:  # the hash of a single word is its own
        for offset in range(0, longest, _WORD):
            words = np.concatenate([batch.words(offset) for batch in batches])
            if (words != words[firsts][codes]).any():
                return None
    is_first = np.zeros(len(codes), bool)
    is_first[firsts] = True
    places = np.empty(len(firsts), np.int32)
    places[codes[is_first]] = np.arange(len(firsts), dtype=np.int32)
    return places[codes], list(_chosen(batches, is_first))


def alike(wholes: np.ndarray) -> tuple[np.ndarray, int]:
    """A code for each whole number, shared by those that are equal and in no order, and how many codes there are."""
    codes, firsts = _numbered(wholes.astype(np.uint64) * _MIXER)
    return codes, len(firsts)


class _Encoded:
    """Some cells as bytes, to be read a word at a time."""

    def __init__(self, text: str) -> None:
        padded = text.encode(errors="surrogatepass") + bytes(_WORD + 1)
        self._bytes = np.frombuffer(padded, np.uint8)[:-_WORD]
        self._at_each_byte: np.ndarray = np.ndarray(len(self._bytes), "<u8", padded, strides=(1,))
        ends = np.flatnonzero(self._bytes == 0)
        self._starts = np.append(0, ends[:-1] + 1)
        self.lengths = ends - self._starts

    def words(self, offset: int, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """With zeros past the end of a cell."""
        starts = self._starts[rows]
        if offset:
            starts = np.minimum(starts + offset, len(self._bytes) - 1)
        return self._at_each_byte[starts] & _MASKS.take(self.lengths[rows] - offset, mode="clip")

    def hashes(self) -> np.ndarray:
        hashes = np.zeros(len(self.lengths), np.uint64)
        rows: slice | np.ndarray = slice(None)
        for offset in range(0, int(self.lengths.max()), _WORD):
            if not (longer := self.lengths[rows] > offset).all():
                rows = np.flatnonzero(longer) if isinstance(rows, slice) else rows[longer]
            mixed = (hashes[rows] ^ self.words(offset, rows)) * _MIXER
            hashes[rows] = (mixed ^ (mixed >> np.uint64(32))) * _MIXER
        return hashes

    def texts(self, wanted: np.ndarray) -> list[str]:
        kept = self._bytes[np.repeat(wanted, self.lengths + 1)]
        return kept.tobytes().decode(errors="surrogatepass").split(BETWEEN)[:-1]


def _chosen(batches: list[_Encoded], wanted: np.ndarray) -> Iterator[str]:
    for batch in batches:
        own, wanted = np.split(wanted, [len(batch.lengths)])
        yield from batch.texts(own)


def _numbered(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A code for each row, in the order of the hashes, and the first row of each code. It overwrites `hashes`."""
    # With each row's number in the low bits, a plain sort does the work of a much slower argsort.
    low_bits = np.uint64((1 << len(hashes).bit_length()) - 1)
    lows = hashes.astype(np.uint32)
    keys = hashes
    keys &= ~low_bits
    keys |= np.arange(len(keys), dtype=np.uint32)
    keys.sort()
    rows = keys.astype(np.uint32) & np.uint32(low_bits)
    keys &= ~low_bits
    keys |= lows[rows]
    del lows
    if (keys[1:] < keys[:-1]).any():  # hashes that differ only in the bits that were given up
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        rows = rows[order]
    new = np.ones(len(keys), bool)
    new[1:] = keys[1:] != keys[:-1]
    codes = np.empty(len(keys), np.int32)
    codes[rows] = np.cumsum(new, dtype=np.int32)
    codes -= 1
    return codes, rows[new]
