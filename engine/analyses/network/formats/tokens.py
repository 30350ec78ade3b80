"""What the readers of BIF and NET share: words, marks and quoted text, and the nodes that they declare."""

import math
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from engine.analyses.network.chances import ROUNDING
from engine.analyses.network.graph import MOST_CHANCES, MOST_NODES, NodeError
from engine.analyses.network.structure import checked_graph
from engine.errors import InputError, suggestion
from engine.figures.rect import Point
from engine.wording.chances import quoted
from engine.wording.numbers import PERCENT

QUOTED = r'"(?:[^"\\\n]|\\.)*+"'


class FileToken(NamedTuple):
    text: str
    start: int
    is_mark: bool


class Tokens:
    """`pattern` has the groups `skip`, `quoted`, `word` and `mark`, of which one matches anywhere."""

    def __init__(self, text: str, pattern: re.Pattern[str]) -> None:
        self._text = text
        self._found = (found for found in pattern.finditer(text) if found.lastgroup != "skip")
        self.start = 0  # of the token that was last taken
        self.next = self._read()

    def _read(self) -> FileToken | None:
        if (found := next(self._found, None)) is None:
            return None
        text = re.sub(r"\\(.)", r"\1", found[0][1:-1]) if found.lastgroup == "quoted" else found[0]
        return FileToken(text, found.start(), found.lastgroup == "mark")

    def error(self, complaint: str, start: int | None = None) -> InputError:
        return InputError(complaint, line=self._text.count("\n", 0, self.start if start is None else start) + 1)

    def take(self, wanted: str = "more") -> FileToken:
        if (token := self.next) is None:
            raise self.error(f"The file ends where {wanted} should follow. It may have been cut short.")
        self.start = token.start
        self.next = self._read()
        return token

    def _unexpected(self, token: FileToken, wanted: str) -> InputError:
        return self.error(f"There is {quoted(token.text, 30)} where {wanted} should be. Correct it there.")

    def word(self, wanted: str) -> str:
        if (token := self.take(wanted)).is_mark:
            raise self._unexpected(token, wanted)
        return token.text

    def skips(self, mark: str) -> bool:
        """Takes the mark if it is next."""
        if found := self.next is not None and self.next.is_mark and self.next.text == mark:
            self.take()
        return found

    def expect(self, mark: str) -> None:
        if not self.skips(mark):
            raise self._unexpected(self.take(quoted(mark)), quoted(mark))

    def words_until(self, mark: str, wanted: str, ignoring: str = "") -> list[str]:
        """The marks in `ignoring` are passed over."""
        words = []
        while not self.skips(mark):
            if self.next is not None and self.next.is_mark and self.next.text in ignoring:
                self.take()
            else:
                words.append(self.word(f"{wanted} or {quoted(mark)}"))
        return words

    def chances_until(self, mark: str, ignoring: str = "") -> list[float]:
        chances = []
        for word in self.words_until(mark, "a chance", ignoring):
            chances.append(number_in(word))
            if not 0 <= chances[-1] <= 1:
                raise self.error(f"{quoted(word, 30)} is not a chance. Write a number from 0 to 1.")
        return chances

    def pass_over(self, mark: str) -> list[str]:
        """All that stands before the mark."""
        passed = []
        while not self.skips(mark):
            passed.append(self.take(quoted(mark)).text)
        return passed


def number_in(word: str) -> float:
    """NaN if it is none."""
    try:
        return float(word)
    except ValueError:
        return math.nan


@dataclass
class Declared:
    """`label` and `state_labels` are the names to show, where the file has room only for plainer ones."""

    start: int
    states: list[str] = field(default_factory=list)
    label: str = ""
    state_labels: list[str] = field(default_factory=list)
    at: Point | None = None
    parents: list[str] = field(default_factory=list)
    rows: list[list[float]] | None = None


class Declarations:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self.nodes: dict[str, Declared] = {}

    def declare(self, name: str) -> Declared:
        if name in self.nodes:
            raise self._tokens.error(f"{quoted(name)} is declared twice. Remove or rename one.")
        if len(self.nodes) >= MOST_NODES:
            raise self._tokens.error(f"A network can have {MOST_NODES:,} nodes at most. Remove some.")
        return self.nodes.setdefault(name, Declared(self._tokens.start))

    def family(self, names: list[str]) -> tuple[Declared, list[Declared]]:
        """A node and its parents, whose chances follow."""
        error = self._tokens.error
        if not names:
            raise error("These chances name no node. Put its name in the brackets.")
        for name in names:
            if name not in self.nodes or not self.nodes[name].states:
                raise error(f"{quoted(name)} has no states declared above. {suggestion(name, self.nodes)}".strip())
        node, *parents = family = [self.nodes[name] for name in names]
        if node.rows is not None:
            raise error(f"The chances of {quoted(names[0])} are given twice. Remove one.")
        if math.prod(len(each.states) for each in family[:64]) > MOST_CHANCES:
            raise error(f"{quoted(names[0])} has more than {MOST_CHANCES:,} chances. Give it fewer parents.")
        node.parents = names[1:]
        node.start = self._tokens.start
        return node, parents

    def counted(self, chances: list[float], wanted: int) -> list[float]:
        if len(chances) != wanted:
            raise self._tokens.error(f"There are {len(chances):,} chances where {wanted:,} are needed. Correct them.")
        return chances

    def row(self, chances: list[float], node: Declared) -> list[float]:
        if abs((total := sum(self.counted(chances, len(node.states)))) - 1) > ROUNDING:
            raise self._tokens.error(f"These chances add up to {PERCENT.exact(total, 4)}, not 100%. Correct them.")
        return chances

    def as_recipe(self) -> dict[str, Any]:
        """As a recipe's nodes."""
        if not self.nodes:
            raise self._tokens.error("It declares no node. Check that it is a network.", 0)
        names = {name: node.label.strip() or name for name, node in self.nodes.items()}
        if len(set(names.values())) < len(names):
            names = {name: name for name in names}
        nodes = {}
        for name, node in self.nodes.items():
            if node.rows is None:
                raise self._tokens.error(f"{quoted(name)} is given no chances. It may have been cut short.", node.start)
            stated: dict[str, Any] = {
                "states": node.state_labels if len(node.state_labels) == len(node.states) else node.states,
                "parents": [names[parent] for parent in node.parents],
                "chances": node.rows if node.parents else node.rows[0],
                "at": node.at and list(node.at),
            }
            nodes[names[name]] = {key: value for key, value in stated.items() if value}
        try:
            checked_graph(nodes)
        except NodeError as error:
            start = next(node.start for name, node in self.nodes.items() if names[name] == error.nodes[0])
            raise self._tokens.error(error.message, start) from None
        return nodes
