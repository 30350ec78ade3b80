"""Inputs that are plain fields: settings, the user's nouns, and the text of a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.settings import LabelsSetting, Setting
from engine.inputs.role import Role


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


@dataclass(frozen=True)
class TicksInput(Input):
    """Any number of `choices`."""

    kind = "ticks"
    setting: LabelsSetting
    choices: Sequence[str]
    empty: str = "None"  # what it says while nothing is ticked


@dataclass(frozen=True)
class ColumnsInput(Input):
    """Optional roles that each take several columns, shown apart from the table."""

    kind = "columns"
    roles: Sequence[Role]
    choose: Callable[[Recipe, Role, list[str]], Recipe]
    tips: Mapping[str, str]  # by the key of the role


@dataclass(frozen=True)
class LabelInput(Input):
    """One of the labels of the column that plays `role`."""

    kind = "label"
    setting: Setting
    role: str


@dataclass(frozen=True)
class QuantityInput(Input):
    """One of the quantities of a sampled finding, or a family of them."""

    kind = "quantity"
    setting: Setting
