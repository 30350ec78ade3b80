"""The cells of one column as written, packed into blocks that edited copies share."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from hashlib import sha1
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from engine.errors import InputError

Value = str | int | float | bool | date | time | None

BLOCK_ROWS = 1024  # an edit rewrites one block, and showing a cell splits one
_BATCH_BLOCKS = 16  # enough for numpy to be worth calling, and few enough to stay in the processor's cache
BETWEEN = "\0"
# Starts a cell that arrived as a number, truth value or date and not as text, so no decimal mark applies to it.
EXACT = "\1"
_ANY_DIGIT = bytes.maketrans(b"123456789", b"0" * 9)


def digest(*parts: bytes) -> bytes:
    """A fingerprint of content, the same in every process."""
    return sha1(b"".join(parts), usedforsecurity=False).digest()


def stored(value: object) -> str:
    """The cell that holds a value of a recipe or a worksheet."""
    if isinstance(value, str):
        return value.replace(BETWEEN, "").replace(EXACT, "").strip()
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return "" if value != value else EXACT + repr(value).removesuffix(".0")
    if isinstance(value, int):
        return EXACT + str(value).lower()
    if isinstance(value, datetime) and value.time() != time():
        return EXACT + value.replace(tzinfo=None).isoformat(" ", "seconds")
    if isinstance(value, date):
        return EXACT + value.isoformat()[:10]
    if isinstance(value, timedelta):
        return _clock(value)
    if isinstance(value, list | tuple | dict):
        raise InputError("A cell of the table holds a list. Give each cell one number, text or date.")
    return "" if value is None else str(value)


def _clock(length: timedelta) -> str:
    minutes, seconds = divmod(round(abs(length.total_seconds()), 6), 60)
    sign = "-" if length < timedelta() else ""
    return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").removesuffix(".")


def written(cell: str) -> str:
    """The text that a cell shows."""
    return cell.removeprefix(EXACT)


def exemplar_of(text: str) -> str | None:
    """The first of a block's cells, if the rest differ from it only in their digits."""
    shapes = (text + BETWEEN).encode(errors="replace").translate(_ANY_DIGIT)
    first = shapes[: shapes.index(0) + 1]
    return text.partition(BETWEEN)[0] if shapes == first * (len(shapes) // len(first)) else None


def mostly(holds: Callable[[str], bool], cells: Sequence[str]) -> bool:
    """Whether it holds for more than half of them. It stops as soon as that is settled."""
    lead = 0
    for seen, cell in enumerate(cells, 1):
        lead += 1 if holds(cell) else -1
        if abs(lead) > len(cells) - seen:
            break
    return lead > 0


def value_of(cell: str) -> Value:
    """The inverse of `stored`."""
    if not cell.startswith(EXACT):
        return cell
    text = written(cell)
    if text in ("true", "false"):
        return text == "true"
    if text.count("-") == 2 and "e" not in text:
        return datetime.fromisoformat(text) if " " in text else date.fromisoformat(text)
    return int(text) if text.lstrip("-").isdigit() else float(text)


class Block(NamedTuple):
    text: str
    size: int
    digest: bytes

    @classmethod
    def joined(cls, text: str, size: int) -> "Block":
        return cls(text, size, digest(text.encode("utf-8", "replace")))

    def cells(self) -> list[str]:
        return self.text.split(BETWEEN)


def packed(cells: Sequence[str]) -> list[Block]:
    pieces = (cells[start : start + BLOCK_ROWS] for start in range(0, len(cells), BLOCK_ROWS))
    return [Block.joined(BETWEEN.join(piece), len(piece)) for piece in pieces]


def joined_text(blocks: Iterable[Block]) -> str:
    """Their cells as they show, with `BETWEEN` between them."""
    return BETWEEN.join(block.text for block in blocks).replace(EXACT, "")


class Cells:
    """An immutable sequence of cells. It costs about a byte a character, where a list of strings costs sixty a cell."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.blocks = tuple(blocks)
        self._starts = [0, *accumulate(block.size for block in self.blocks)]
        self.digest = digest(*(block.digest for block in self.blocks))

    @classmethod
    def of(cls, values: Iterable[object]) -> "Cells":
        return cls(packed([stored(value) for value in values]))

    @classmethod
    def empty(cls, rows: int) -> "Cells":
        full, rest = divmod(rows, BLOCK_ROWS)
        return cls(packed([""] * BLOCK_ROWS) * full + packed([""] * rest))

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[str]:
        for block in self.blocks:
            yield from block.cells()

    def __getitem__(self, row: int) -> str:
        if not 0 <= row < len(self):
            raise IndexError(row)
        index = bisect_right(self._starts, row) - 1
        offset = row - self._starts[index]
        return self.blocks[index].text.split(BETWEEN, offset + 1)[offset]

    def batches(self) -> Iterator[tuple[Block, ...]]:
        """Its blocks, a few at a time."""
        blocks = self.blocks
        return (blocks[start : start + _BATCH_BLOCKS] for start in range(0, len(blocks), _BATCH_BLOCKS))

    def is_empty(self) -> bool:
        return all(len(block.text) < block.size for block in self.blocks)

    def sample(self, most: int = 4 * BLOCK_ROWS) -> list[str]:
        """Up to about `most` cells from the start, middle and end, leaving out empty ones."""
        filled = [block for block in self.blocks if len(block.text) >= block.size]
        chosen = sorted({index * (len(filled) - 1) // 3 for index in range(4)}) if filled else []
        each = most // max(len(chosen), 1) + 1
        pieces = (filled[index].text.lstrip(BETWEEN).split(BETWEEN, each)[:each] for index in chosen)
        return list(filter(None, chain.from_iterable(pieces)))

    def holding(self, part: str) -> Iterator[tuple[int, str]]:
        """Each cell that has `part` in it, with its row."""
        for block, start in zip(self.blocks, self._starts, strict=False):
            if part in block.text:
                yield from ((row, cell) for row, cell in enumerate(block.cells(), start) if part in cell)

    def replacing(self, changes: dict[int, str]) -> "Cells":
        opened: dict[int, list[str]] = {}
        for row, cell in changes.items():
            index = bisect_right(self._starts, row) - 1
            if index not in opened:
                opened[index] = self.blocks[index].cells()
            opened[index][row - self._starts[index]] = cell
        return self._rewriting(opened)

    def inserting(self, row: int, cells: Sequence[str]) -> "Cells":
        if not self.blocks:
            return Cells(packed(cells))
        index = min(bisect_right(self._starts, row), len(self.blocks)) - 1
        opened, offset = self.blocks[index].cells(), row - self._starts[index]
        return self._rewriting({index: [*opened[:offset], *cells, *opened[offset:]]})

    def keeping(self, kept: np.ndarray) -> "Cells":
        """The cells where the mask `kept` is true."""
        blocks: list[Block] = []
        for block, start in zip(self.blocks, self._starts, strict=False):
            mask = kept[start : start + block.size]
            blocks += (
                [block] if mask.all() else packed([c for c, keep in zip(block.cells(), mask, strict=True) if keep])
            )
        return Cells(blocks)

    def _rewriting(self, opened: dict[int, list[str]]) -> "Cells":
        return Cells(
            new
            for index, block in enumerate(self.blocks)
            for new in (packed(opened[index]) if index in opened else [block])
        )
