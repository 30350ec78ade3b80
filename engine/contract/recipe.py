"""One analysis as its user stated it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal
from uuid import uuid4

from engine.errors import InputError
from engine.figures.retouching import Retouching
from engine.tables.selection import ALL_ROWS, Selection, outline, select
from engine.tables.table import Table
from engine.wording.nouns import Noun

if TYPE_CHECKING:
    from engine.contract.linked import SourceResult

Section = Literal["columns", "priors", "options", "words", "actions", "inputs"]
DERIVED = ("sources", "received")  # the fields that are worked out from links, and never stored


def new_id() -> str:
    return uuid4().hex


@dataclass(frozen=True)
class Recipe:
    """Inputs only, kept as they were typed: a value may be wrong, and it is `Analysis.check` that says so.

    `table` holds observations entered by hand. `data` is a table that other analyses may share, and is used
    instead when present. `select` is this analysis's own filter and tally of the result of `data`'s steps.

    `sources` holds, by id, the analyses that it is linked to or compared with, as they are now. So an edit to one of
    those makes a new recipe of this one too. `received` has their results, but only while the runner has the recipe.
    """

    analysis: str
    name: str = ""
    data: Table | None = None
    table: Table | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)
    priors: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    words: Mapping[str, Any] = field(default_factory=dict)
    notes: str = ""
    select: Selection = ALL_ROWS
    actions: Mapping[str, Any] = field(default_factory=dict)  # in order; a payoff is a formula or a table of its parts
    set_aside: Mapping[str, Any] = field(default_factory=dict)  # columns chosen for another layout, kind or tally
    id: str = field(default_factory=new_id, compare=False)
    inputs: Mapping[str, Any] = field(default_factory=dict)  # named figures, guesses and links, for formulas to use
    nodes: Mapping[str, Any] = field(default_factory=dict)  # of a network, by name
    nodes_file: str = field(default="", compare=False)  # where those were read from, which no output may replace
    figures: tuple[Retouching, ...] = ()  # the user's changes to figures for print, on which no result depends
    sources: Mapping[str, "Recipe"] = field(default_factory=dict, repr=False)
    received: Mapping[str, "SourceResult | InputError"] = field(default_factory=dict, compare=False, repr=False)

    @property
    def observations(self) -> Table | None:
        """The rows to analyse. A step that fails or a wrong `select` gives none, and `check_settings` says why."""
        if self.data is None:
            return self.table
        try:
            return select(self.data.result, self.select)
        except InputError:
            return outline(self.data.reached, self.select).take([])

    @property
    def outline(self) -> Table | None:
        """The columns of `observations`, for the window: no rows are filtered or counted to get them."""
        return self.table if self.data is None else outline(self.data.reached, self.select)

    def with_value(self, section: Section, key: str, value: Any) -> "Recipe":
        """With one key set, or removed if `value` is None."""
        values = {**getattr(self, section), key: value}
        changes: dict[str, Any] = {section: {name: kept for name, kept in values.items() if kept is not None}}
        return replace(self, **changes)

    def has_word(self, key: str) -> bool:
        return bool(str(self.words.get(key, "")).strip(" /"))

    def noun(self, key: str, default: str) -> Noun:
        return Noun.of(str(self.words.get(key, "")).strip(" /") or default)
