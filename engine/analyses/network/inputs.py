"""What a network asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from engine.analyses.network.compiling import Compiled, is_chance
from engine.analyses.network.graph import graph_of
from engine.analyses.network.picture import Shown
from engine.analyses.network.sheets import sheet_of
from engine.beliefs.belief import Belief
from engine.contract.cards import Input, LinkPlace
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.inputs.grid import Place
from engine.wording.chances import quoted

NETWORK = "Network"
_MOST_PLACES = 500


@dataclass(frozen=True, eq=False)
class CanvasInput(Input):
    """The nodes and arrows, with what the finding says of each node."""

    kind = "network_canvas"
    fills_tab = True
    shown: Mapping[str, Shown] = field(default_factory=dict)
    compiled: Compiled | None = None


@dataclass(frozen=True)
class PiecesInput(Input):
    kind = "network_evidence"


@dataclass(frozen=True)
class NetworkQuestionInput(Input):
    kind = "network_question"


@dataclass(frozen=True, eq=False)
class ChancesInput(Input):
    """The states, causes and chances of whichever node is selected."""

    kind = "network_chances"
    nodes: Mapping[str, Any]

    def link_places(self, belief: Belief) -> Sequence[LinkPlace]:
        if not is_chance(belief):
            return ()
        graph = graph_of(self.nodes)
        sheets = (sheet_of(graph, node) for node in graph.values())
        places = (
            LinkPlace(f"The chance that {sheet.meaning(place)}", partial(_linked, sheet.node.name, place))
            for sheet in sheets
            for place in sheet.free_cells()
        )
        return list(islice(places, _MOST_PLACES))


def _linked(name: str, place: Place, recipe: Recipe, link: Link) -> Recipe:
    graph = graph_of(recipe.nodes)
    return sheet_of(graph, graph[name]).written(recipe, {place: link.stored})


def table_words(recipe: Recipe) -> str:
    if recipe.data is None:
        return "Chances that you leave out can be learned from past cases."
    return f"Chances that you leave out are learned from {quoted(recipe.data.name or 'the table')}."
