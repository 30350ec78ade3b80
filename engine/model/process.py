"""`f[x] ~ GaussianProcess(mean, sd, length)`: the places of a curve, and its heights there."""

from typing import NamedTuple

import numpy as np

from engine.errors import InputError
from engine.model.arithmetic import Array
from engine.model.curves import CurveBasis
from engine.model.data import ROW, ModelData
from engine.model.graph import Node, gather, join
from engine.wording.dates import SECONDS_A_DAY

MAX_PLACES = 1_000


class Process(NamedTuple):
    """A curve's places, from coarse to fine, and their z-scores."""

    places: Array
    scores: Node

    def continued(self, other: "Process") -> "Process":
        return Process(np.append(self.places, other.places), join([self.scores, other.scores]))

    def heights(self, length: Node, members: Array) -> Node:
        """With a variance of 1."""
        return gather(CurveBasis(self.places, np.zeros(len(self.places))).of(length, self.scores).heights, members)


def label_places(data: ModelData, column: str, first_row: float) -> Array:
    """Where each label of the column lies. Dates count in days."""
    if column == ROW and not data.table.has(ROW):
        values = first_row + np.arange(data.rows)
    else:
        cells = data.table.column(column)
        if cells.kind == "text" and not cells.is_dated():
            raise InputError(f'A curve runs along numbers or dates, and "{column}" holds labels. Use another column.')
        times = cells.times()
        values = times.values[data.places] / (SECONDS_A_DAY if times.dated else 1)
    places = values[data.first_rows(column)]
    if len(places) > MAX_PLACES:
        raise InputError(
            f'"{column}" has {len(places):,} different values, and a curve can have {MAX_PLACES:,}. Round them, or '
            "use a random walk."
        )
    return places
