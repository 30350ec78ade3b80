"""The kinds of input that an analysis can ask for. The window has one editor for each `kind`."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from engine.beliefs.belief import Belief
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.figures.figure import Figure
from engine.figures.marks import Values


class LinkPlace(NamedTuple):
    """Somewhere in a recipe that a quantity of another analysis can go."""

    words: str
    write: Callable[[Recipe, Link], Recipe]


class Input:
    kind: ClassVar[str]
    fills_tab: ClassVar[bool] = False  # in a tab, it takes the place of the figure

    def link_places(self, belief: Belief) -> Sequence[LinkPlace]:
        """Those that suit a quantity with this belief."""
        return ()


class Card(NamedTuple):
    """Inputs that belong together, under one numbered title. A folded card shows only its `summary` until opened."""

    title: str
    inputs: Sequence[Input]
    summary: Callable[[Recipe], str] | None = None


class Sketch(NamedTuple):
    """A belief in miniature: its density, or as `bars` the chances of its few values. Its `ends` can be dragged."""

    x: Values
    y: Values
    bars: bool = False
    ends: tuple[float, float] | None = None


class Glance(NamedTuple):
    """What stands beside one of a recipe's inputs. Only those in view are worked out."""

    belief: Belief  # the same object for as long as the picture is the same
    reading: Callable[[], str]  # its likely range
    sketch: Callable[[], Sketch | None]
    fixed: bool  # it is a plain number
    caution: str


class Outline(NamedTuple):
    """A model in a line of words, and a small picture of each prior."""

    words: str
    priors: Figure
