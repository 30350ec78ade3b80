"""Reads and writes the Bayesian Interchange Format, version 0.15."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count, product
from typing import Any
from urllib.parse import quote, unquote

from engine.analyses.network.compiling import Compiled
from engine.analyses.network.formats.tokens import QUOTED, Declarations, Declared, Tokens, number_in
from engine.errors import suggestion
from engine.figures.rect import Point
from engine.wording.chances import quoted
from engine.wording.numbers import significant

_TOKEN = re.compile(
    rf"(?P<skip>[\s,|]+|//[^\n]*|/\*[\s\S]*?(?:\*/|\Z))|(?P<quoted>{QUOTED})"
    r'|(?P<word>(?:[^\s,|;(){}\[\]"/]|/(?![/*]))++)|(?P<mark>.)'
)
_OURS = "priorwise_"  # starts the properties that keep what BIF has no place for
_KEYWORDS = {"network", "variable", "probability", "property", "type", "discrete", "default", "table"}


def read_bif(text: str) -> dict[str, Any]:
    tokens = Tokens(text, _TOKEN)
    declared = Declarations(tokens)
    while tokens.next is not None:
        match tokens.word("“variable” or “probability”"):
            case "network":
                tokens.pass_over("{")
                while not tokens.skips("}"):
                    tokens.pass_over(";")
            case "variable":
                _variable(tokens, declared.declare(tokens.word("a name")))
            case "probability":
                _probability(tokens, declared)
            case other:
                raise tokens.error(f"{quoted(other, 30)} starts no part of a BIF file. Remove or correct it.")
    return declared.as_recipe()


def _variable(tokens: Tokens, node: Declared) -> None:
    tokens.expect("{")
    while not tokens.skips("}"):
        if (word := tokens.word("“type”")) == "property":
            _property(" ".join(tokens.pass_over(";")).replace("=", " ").split(), node)
            continue
        if word != "type" or tokens.word("“discrete”") != "discrete":
            raise tokens.error("Only discrete nodes can be read. Write: type discrete [ 2 ] { yes, no };")
        tokens.expect("[")
        stated = tokens.word("the number of states")
        tokens.expect("]")
        tokens.expect("{")
        node.states = tokens.words_until("}", "a state")
        tokens.skips(";")
        if number_in(stated) != len(node.states):
            raise tokens.error(f"{len(node.states):,} states are listed, not {quoted(stated, 12)}. Correct the count.")


def _property(words: list[str], node: Declared) -> None:
    """Those of other programs are passed over."""
    if not words or not words[0].startswith(_OURS):
        return
    parts = [unquote(part.replace("_", "%"), errors="replace") for part in "".join(words[1:])[1:].split("__")]
    match words[0].removeprefix(_OURS), parts:
        case "name", [label]:
            node.label = label
        case "states", _:
            node.state_labels = parts
        case "at", [x, y] if math.isfinite(number_in(x) + number_in(y)):
            node.at = round(number_in(x)), round(number_in(y))


def _probability(tokens: Tokens, declared: Declarations) -> None:
    tokens.expect("(")
    node, parents = declared.family(tokens.words_until(")", "a name"))
    combinations = list(product(*(parent.states for parent in parents)))
    rows: dict[tuple[str, ...], list[float]] = {}
    default = None
    tokens.expect("{")
    while not tokens.skips("}"):
        if tokens.skips("("):
            states = _combination(tokens, parents)
            if states in rows:
                raise tokens.error("These chances were already given above. Remove one line, or correct its states.")
            rows[states] = declared.row(tokens.chances_until(";"), node)
            continue
        match tokens.word("“table” or “(”"):
            case "table":  # the node's own state changes slowest
                chances = declared.counted(tokens.chances_until(";"), len(combinations) * len(node.states))
                columns = (chances[row :: len(combinations)] for row in range(len(combinations)))
                rows = {states: declared.row(row, node) for states, row in zip(combinations, columns, strict=True)}
            case "default":
                default = declared.row(tokens.chances_until(";"), node)
            case "property":
                tokens.pass_over(";")
            case other:
                raise tokens.error(f"There is {quoted(other, 30)} where chances should be. Correct it there.")
    node.rows = []
    for states in combinations:
        if (row := rows.get(states, default)) is None:
            raise tokens.error(f"The chances {f'for ({_listed(states)}) ' if states else ''}are missing. Add them.")
        node.rows.append(list(row))


def _combination(tokens: Tokens, parents: Sequence[Declared]) -> tuple[str, ...]:
    states = tokens.words_until(")", "a state")
    if len(states) != len(parents):
        raise tokens.error(f"This line names {len(states):,} states for {len(parents):,} parents. Name one for each.")
    for state, parent in zip(states, parents, strict=True):
        if state not in parent.states:
            raise tokens.error(f"{quoted(state)} is no state of that parent. {suggestion(state, parent.states)}")
    return tuple(states)


def _listed(words: Sequence[str]) -> str:
    return ", ".join(words)


def _identifiers(names: Sequence[str], prefix: str) -> list[str]:
    """Distinct names of letters, digits and underscores, which every reader takes."""
    found: dict[str, None] = {}
    for name in names:
        letters = unicodedata.normalize("NFKD", name.replace("<", "lt").replace(">", "gt")).encode("ascii", "ignore")
        stem = re.sub(r"\W+", "_", letters.decode()).strip("_")
        stem = stem if stem[:1].isalpha() and stem not in _KEYWORDS else f"{prefix}{stem}"
        tries = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        found[next(each for each in tries if each not in found)] = None
    return list(found)


def _kept(key: str, parts: Sequence[str]) -> str:
    """Any text as one plain word: percent-encoded with an underscore for the percent sign."""
    encoded = (
        re.sub(r"[-_.~]", lambda mark: f"%{ord(mark[0]):02X}", quote(part, "", errors="replace")) for part in parts
    )
    return f"  property {_OURS}{key} x{'__'.join(encoded).replace('%', '_')};"


def write_bif(compiled: Compiled, name: str, places: Sequence[Point | None]) -> str:
    """With every chance as a number. The hidden steps of a noisy-OR with many causes become nodes."""
    network = compiled.network
    steps = len(network.tables) - len(compiled.nodes)
    labels = [*compiled.graph, *(f"Any_cause_{number + 1}" for number in range(steps))]
    state_labels = [*(node.states for node in compiled.nodes), *[("Yes", "No")] * steps]
    names = _identifiers(labels, "n")
    states = [_identifiers(each, "s") for each in state_labels]

    def variable(node: int) -> Iterator[str]:
        yield f"variable {names[node]} {{"
        yield f"  type discrete [ {len(states[node])} ] {{ {_listed(states[node])} }};"
        if names[node] != labels[node]:
            yield _kept("name", [labels[node]])
        if states[node] != list(state_labels[node]):
            yield _kept("states", state_labels[node])
        if node < len(places) and (at := places[node]):
            yield _kept("at", [str(round(each)) for each in at])
        yield "}"

    def probability(node: int) -> Iterator[str]:
        parents = network.parents[node]
        given = f" | {_listed([names[parent] for parent in parents])}" if parents else ""
        yield f"probability ( {names[node]}{given} ) {{"
        rows = network.tables[node].reshape(-1, len(states[node])).tolist()
        for combination, row in zip(product(*(states[parent] for parent in parents)), rows, strict=True):
            chances = _listed([repr(significant(chance, 15)) for chance in row])
            yield f"  ({_listed(combination)}) {chances};" if parents else f"  table {chances};"
        yield "}"

    blocks = (block(node) for block in (variable, probability) for node in range(len(names)))
    return "\n".join(
        [f"network {_identifiers([name], 'n')[0]} {{", "}", *(line for each in blocks for line in each), ""]
    )
