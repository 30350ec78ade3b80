"""Reads Hugin's NET language, as far as discrete chance nodes with tables go."""

import math
import re
from itertools import pairwise
from typing import Any

from engine.analyses.network.formats.tokens import QUOTED, Declarations, Declared, Tokens
from engine.wording.chances import quoted

_TOKEN = re.compile(rf'(?P<skip>[\s,]+|%[^\n]*)|(?P<quoted>{QUOTED})|(?P<word>[^\s,%|;=(){{}}"]+)|(?P<mark>.)')
_OTHER_KINDS = ("continuous", "decision", "utility", "function", "instance", "temporal")


def read_net(text: str) -> dict[str, Any]:
    tokens = Tokens(text, _TOKEN)
    declared = Declarations(tokens)
    while tokens.next is not None:
        if tokens.skips("}"):  # the end of a class
            continue
        match tokens.word("“node” or “potential”"):
            case "net":
                _attributes(tokens)
            case "class":
                tokens.pass_over("{")
            case "discrete":
                pass
            case "node":
                _node(tokens, declared.declare(tokens.word("a name")))
            case "potential":
                _potential(tokens, declared)
            case kind if kind in _OTHER_KINDS:
                raise tokens.error(f"Only discrete chance nodes can be read, and this is a {kind} node. Remove it.")
            case _ if tokens.skips("="):  # an attribute of a class
                tokens.pass_over(";")
            case other:
                raise tokens.error(f"{quoted(other, 30)} starts no part of a NET file. Remove or correct it.")
    return declared.as_recipe()


def _attributes(tokens: Tokens) -> dict[str, list[str]]:
    tokens.expect("{")
    found = {}
    while not tokens.skips("}"):
        key = tokens.word("an attribute")
        tokens.expect("=")
        found[key] = tokens.words_until(";", "a value", "()") if key in ("states", "label") else tokens.pass_over(";")
    return found


def _node(tokens: Tokens, node: Declared) -> None:
    """Its position is passed over, as it is for an oval far smaller than a card. States may have only numbers."""
    attributes = _attributes(tokens)
    node.label = " ".join(attributes.get("label", []))
    node.states = attributes.get("states", [])
    if not any(node.states):
        values = [value for value in attributes.get("state_values", []) if value not in "()"]
        intervals = [f"{low} to {high}" for low, high in pairwise(values)]
        numbers = [f"State {number + 1}" for number in range(len(node.states))]
        node.states = next(each for each in (values, intervals, numbers) if len(each) == len(numbers))


def _potential(tokens: Tokens, declared: Declarations) -> None:
    tokens.expect("(")
    node, parents = declared.family(tokens.words_until(")", "a name", "|"))
    size = len(node.states)
    tokens.expect("{")
    while not tokens.skips("}"):
        key = tokens.word("“data”")
        tokens.expect("=")
        if key != "data":
            tokens.pass_over(";")
            continue
        wanted = size * math.prod(len(parent.states) for parent in parents)
        chances = declared.counted(tokens.chances_until(";", "()"), wanted)
        node.rows = [declared.row(chances[start : start + size], node) for start in range(0, wanted, size)]
    if node.rows is None:
        raise tokens.error("This potential has no data. Save the network with its tables, and not only expressions.")
