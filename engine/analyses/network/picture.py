"""The network as a diagram: where its cards stand, and what they show."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from engine.analyses.network.evidence import EvidencePiece, pieces_of
from engine.analyses.network.graph import MOST_NODES, graph_of, parents_of, state_named
from engine.contract.identity import by_identity
from engine.contract.recipe import Recipe
from engine.figures.arrows import Arrow, routed
from engine.figures.diagram import Diagram, NodeCard, card_size
from engine.figures.layered import GAP_ACROSS, GAP_DOWN, layered
from engine.figures.rect import Rect


class Shown(NamedTuple):
    """What a finding adds to a node's card."""

    chances: Sequence[float] = ()
    before: Sequence[float] = ()
    badge: str = ""
    badge_below: bool = False


class Geometry(NamedTuple):
    boxes: Sequence[Rect]
    arrows: Sequence[Arrow]


@by_identity
def geometry_of(nodes: Mapping[str, Any]) -> Geometry:
    """Nodes are laid out unless they say where they stand. If only some do, the others go beneath them."""
    graph = dict(list(graph_of(nodes).items())[:MOST_NODES])
    places = {name: place for place, name in enumerate(graph)}
    sizes = tuple(card_size(node.name, node.states) for node in graph.values())
    parents = tuple(
        tuple(places[parent.name] for parent in parents_of(graph, node) if parent is not node)
        for node in graph.values()
    )
    corners = [node.at for node in graph.values()]
    if not any(corners):
        corners = list(layered(sizes, parents))
    taken = Rect.around([Rect(*corner, *size) for corner, size in zip(corners, sizes, strict=True) if corner])
    boxes = []
    left = taken.left
    for corner, size in zip(corners, sizes, strict=True):
        boxes.append(Rect(*(corner or (left, taken.bottom + GAP_DOWN)), *size))
        left += 0 if corner else size[0] + GAP_ACROSS
    return Geometry(boxes, routed(boxes, [(parent, node) for node, above in enumerate(parents) for parent in above]))


def diagram_of(recipe: Recipe, shown: Mapping[str, Shown], wrong: Collection[str] = ()) -> Diagram:
    """`shown` may be of an earlier recipe. What no longer fits its node is left out."""
    boxes, arrows = geometry_of(recipe.nodes)
    pieces = {piece.node: piece for piece in pieces_of(recipe)}
    cards = []
    for node, box in zip(graph_of(recipe.nodes).values(), boxes, strict=False):
        found = shown.get(node.name, Shown())
        chances, before, badge, below = found if len(found.chances) == len(node.states) else Shown()
        notable = -1 if len(node.states) != 2 else 1 - node.off
        piece = pieces.get(node.name)
        if not chances and piece and piece.how != "probable" and (state := state_named(node, piece.state)) is not None:
            chances = [float(each == state) for each in range(len(node.states))]
        marks = _tag(piece), piece is not None and piece.how == "set", badge, below, node.name in wrong
        cards.append(NodeCard(node.name, node.states, box, chances, before, notable, *marks))
    return Diagram("network", cards, arrows)


def _tag(piece: EvidencePiece | None) -> str:
    if piece is None:
        return ""
    if piece.how == "probable":
        if not isinstance(piece.sure, int | float) or not 0 <= piece.sure <= 1:
            return "?"
        return f"{min(piece.sure, 0.99):.0%}" if piece.sure < 1 else "Seen"
    return "Set" if piece.how == "set" else "Seen"
