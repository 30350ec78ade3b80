"""What the window shows of a column: its kind, its labels and the cells that do not fit."""

from typing import NamedTuple

import numpy as np

from engine.tables.cells import written
from engine.tables.contents import Contents
from engine.tables.notation import Kind, Parsed

MOST_LABELS = 200


class Survey(NamedTuple):
    kind: Kind
    labels: tuple[str, ...]  # the first few
    parsed: Parsed | None = None  # for numbers and dates

    @property
    def misfits(self) -> np.ndarray | None:
        """A mask over the stored cells, or None if all fit."""
        return self.parsed.misfits if self.parsed is not None and self.parsed.misfits.any() else None


def survey(contents: Contents) -> Survey:
    """Reads every cell, so a long column is for a worker."""
    return contents.once("survey", lambda: _survey(contents))


def surveyed(contents: Contents) -> Survey | None:
    """The survey, if it has been made."""
    return contents.known("survey")


def _survey(contents: Contents) -> Survey:
    kind = contents.kind()
    sampled = tuple(dict.fromkeys(contents.cells.sample(2 * MOST_LABELS)))
    if len(sampled) <= MOST_LABELS:
        sampled = tuple(dict.fromkeys(contents.cells.sample()))
    # Identifiers and measurements have about as many labels as rows, and nobody picks from those.
    labels = tuple(map(written, sampled[:MOST_LABELS])) if len(sampled) > MOST_LABELS else contents.labels().names
    parsed = contents.numbers() if kind == "number" else contents.dates() if kind == "date" else None
    return Survey(kind, labels[:MOST_LABELS], parsed)
