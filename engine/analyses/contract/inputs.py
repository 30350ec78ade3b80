"""The kinds of input that an analysis can ask for. The window has one editor for each `kind`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from engine.analyses.contract.recipe import Recipe
from engine.analyses.contract.settings import Setting
from engine.figures.figure import Figure


class Input:
    kind: ClassVar[str]


class Card(NamedTuple):
    """Inputs that belong together, under one numbered title. A folded card shows only its `summary` until opened."""

    title: str
    inputs: Sequence[Input]
    summary: Callable[[Recipe], str] | None = None


@dataclass(frozen=True)
class SettingsInput(Input):
    kind = "settings"
    settings: Sequence[Setting]


class Word(NamedTuple):
    key: str
    label: str
    default: str


@dataclass(frozen=True)
class WordsInput(Input):
    """The user's names for things, which all wording follows."""

    kind = "words"
    words: Sequence[Word]


@dataclass(frozen=True)
class ModelInput(Input):
    """Text in the model language."""

    kind = "model"
    setting: Setting


class Outline(NamedTuple):
    """A model in a line of words, and a small picture of each prior."""

    words: str
    priors: Figure
