"""The kinds of input that an analysis can ask for. The window has one editor for each `kind`."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from engine.contract.recipe import Recipe
from engine.figures.figure import Figure


class Input:
    kind: ClassVar[str]


class Card(NamedTuple):
    """Inputs that belong together, under one numbered title. A folded card shows only its `summary` until opened."""

    title: str
    inputs: Sequence[Input]
    summary: Callable[[Recipe], str] | None = None


class Outline(NamedTuple):
    """A model in a line of words, and a small picture of each prior."""

    words: str
    priors: Figure
