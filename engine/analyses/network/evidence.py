"""What was seen, surely or only probably, and what is supposed to be set."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from engine.analyses.network.graph import Graph, NodeError, graph_of, state_named, text_of
from engine.beliefs.arrays import Array
from engine.contract.recipe import Recipe
from engine.contract.settings import Setting, as_number
from engine.errors import InputError, suggestion
from engine.wording.chances import quoted
from engine.wording.names import named
from engine.wording.numbers import PERCENT

EVIDENCE = Setting("evidence", "Evidence")
SET = Setting("set", "Suppose we set")
PROBABLY = 0.8

How = Literal["seen", "probable", "set"]


class EvidencePiece(NamedTuple):
    """`sure` is how often such a report is right, as it was typed. It counts only for one that is probable."""

    node: str
    state: str
    how: How = "seen"
    sure: Any = PROBABLY

    @property
    def field(self) -> str:
        return f"{(SET if self.how == 'set' else EVIDENCE).field}.{self.node}"

    @property
    def words(self) -> str:
        verb = {"seen": "is", "probable": "is probably", "set": "is set to"}[self.how]
        return f"{named(self.node)} {verb} {named(self.state)}"


class CheckedEvidence(NamedTuple):
    """A piece that was checked. `likelihood` is its chance under each state of its node."""

    piece: EvidencePiece
    node: int
    state: int
    likelihood: Array


def _stated(setting: Setting, recipe: Recipe) -> Mapping[str, Any]:
    stated = setting.read(recipe)
    return stated if isinstance(stated, Mapping) else {}


def pieces_of(recipe: Recipe) -> list[EvidencePiece]:
    """In the order of the nodes. It refuses nothing."""
    pieces = [EvidencePiece(node, text_of(state), "set") for node, state in _stated(SET, recipe).items()]
    for node, stated in _stated(EVIDENCE, recipe).items():
        if isinstance(stated, Mapping):
            pieces.append(EvidencePiece(node, text_of(stated.get("state", "")), "probable", stated.get("sure", "")))
        else:
            pieces.append(EvidencePiece(node, text_of(stated)))
    places = {name: place for place, name in enumerate(graph_of(recipe.nodes))}
    return sorted(pieces, key=lambda piece: places.get(piece.node, -1))


def with_pieces(recipe: Recipe, pieces: list[EvidencePiece]) -> Recipe:
    evidence = {
        piece.node: piece.state if piece.how == "seen" else {"state": piece.state, "sure": piece.sure}
        for piece in pieces
        if piece.how != "set"
    }
    forced = {piece.node: piece.state for piece in pieces if piece.how == "set"}
    return SET.write(EVIDENCE.write(recipe, evidence or None), forced or None)


def without_piece(recipe: Recipe, node: str) -> Recipe:
    return with_pieces(recipe, [piece for piece in pieces_of(recipe) if piece.node != node])


def with_piece(recipe: Recipe, piece: EvidencePiece) -> Recipe:
    return with_pieces(recipe, [*(each for each in pieces_of(recipe) if each.node != piece.node), piece])


def toggled(recipe: Recipe, piece: EvidencePiece) -> Recipe:
    """Saying the same thing again takes it back."""
    said = any(each[:3] == piece[:3] for each in pieces_of(recipe))
    return without_piece(recipe, piece.node) if said else with_piece(recipe, piece)


def read_evidence(recipe: Recipe, graph: Graph) -> list[CheckedEvidence]:
    for setting in (EVIDENCE, SET):
        if not isinstance(setting.read(recipe) or {}, Mapping):
            raise InputError(f'Write {setting.key} like {setting.key} = {{ node = "state" }}.', field=setting.field)
    places = {name: place for place, name in enumerate(graph)}
    found: dict[str, CheckedEvidence] = {}
    for piece in pieces_of(recipe):
        name = quoted(piece.node)
        if piece.node not in graph:
            hint = suggestion(piece.node, graph) or "Remove it."
            raise InputError(f"The evidence names {name}, which is no node. {hint}", field=piece.field)
        if piece.node in found:
            raise NodeError(f"{name} is both seen and set. Keep one.", piece.node, field=piece.field)
        node = graph[piece.node]
        if (state := state_named(node, piece.state)) is None:
            hint = suggestion(piece.state, node.states)
            raise NodeError(f"{name} has no state {quoted(piece.state)}. {hint}", piece.node, field=piece.field)
        sure = _sure(piece) if piece.how == "probable" else 1.0
        likelihood = np.full(len(node.states), (1 - sure) / (len(node.states) - 1))
        likelihood[state] = sure
        found[piece.node] = CheckedEvidence(
            piece._replace(state=node.states[state]), places[piece.node], state, likelihood
        )
    return list(found.values())


def _sure(piece: EvidencePiece) -> float:
    what = f"How often the report of {quoted(piece.node)} is right"
    if not 0 <= (sure := as_number(piece.sure, what, piece.field)) <= 1:
        raise NodeError(f"{what} is {PERCENT.exact(sure)}. Enter 0% to 100%.", piece.node, field=piece.field)
    return sure
