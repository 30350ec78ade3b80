"""Adds, moves, renames and removes nodes. Whatever names a node follows it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from engine.analyses.network.chances import UNTOUCHED, typed_rows
from engine.analyses.network.evidence import pieces_of, with_pieces, without_piece
from engine.analyses.network.graph import MOST_NODES, graph_of
from engine.analyses.network.picture import geometry_of
from engine.analyses.network.question import FIND, NAMING, nodes_named
from engine.analyses.network.reshaping import with_parents
from engine.analyses.network.rows import with_nodes
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.figures.rect import Point
from engine.formulas.keys import Key
from engine.inputs.actions import with_quantities_renamed
from engine.tables.labels import FEW_LABELS
from engine.wording.chances import quoted


def free_name(recipe: Recipe) -> str:
    return next(name for number in count(len(recipe.nodes) + 1) if (name := f"Node {number}") not in recipe.nodes)


def with_node(recipe: Recipe, name: str, at: Point | None = None) -> Recipe:
    """A new one, as likely to be so as not."""
    if len(recipe.nodes) >= MOST_NODES:
        raise InputError(f"A network can have {MOST_NODES:,} nodes at most. Remove some first.")
    if at is not None:
        recipe = _pinned(recipe)
    place = None if at is None else [round(at[0]), round(at[1])]
    return with_nodes(recipe, {name: {"states": ["Yes", "No"], "chances": list(UNTOUCHED), "at": place}})


def with_columns_as_nodes(recipe: Recipe) -> Recipe:
    """A node to be learned for each column of the table that has a few labels, and no node yet."""
    table = recipe.observations
    taken = {table.index(name) for name in recipe.nodes if table.has(name)} if table else set()
    added = {}
    for place, name in enumerate(table.names if table else ()):
        if table and place not in taken and name.strip():
            labels = table.column(place).labels().names
            if 2 <= len(labels) <= FEW_LABELS:
                added[name] = {"states": list(labels)}
    if not added:
        raise InputError(f"The table has no other column with 2 to {FEW_LABELS} labels. Group its values first.")
    return with_nodes(recipe, added)


def _pinned(recipe: Recipe) -> Recipe:
    """With every node staying where it now stands."""
    boxes = zip(graph_of(recipe.nodes).values(), geometry_of(recipe.nodes).boxes, strict=False)
    return with_nodes(recipe, {node.name: {"at": [box.left, box.top]} for node, box in boxes if node.at is None})


def moved(recipe: Recipe, name: str, to: Point) -> Recipe:
    return with_nodes(_pinned(recipe), {name: {"at": [round(to[0]), round(to[1])]}})


def tidied(recipe: Recipe) -> Recipe:
    """Laid out automatically again."""
    return with_nodes(recipe, {name: {"at": None} for name, node in graph_of(recipe.nodes).items() if node.at})


def with_arrow(recipe: Recipe, cause: str, effect: str, drawn: bool = True) -> Recipe:
    parents = graph_of(recipe.nodes)[effect].parents
    if (cause in parents) == drawn:
        return recipe
    return with_parents(recipe, effect, [*parents, cause] if drawn else [each for each in parents if each != cause])


def without_node(recipe: Recipe, name: str) -> Recipe:
    for node in graph_of(recipe.nodes).values():
        if name in node.parents and node.name != name:
            recipe = with_arrow(recipe, name, node.name, drawn=False)
    recipe = _with_question(without_piece(recipe, name), lambda each: None if each == name else each)
    return replace(recipe, nodes={key: stated for key, stated in recipe.nodes.items() if key != name})


def renamed(recipe: Recipe, old: str, typed: str) -> Recipe:
    new = " ".join(typed.split())
    if new == old:
        return recipe
    if not new or new in recipe.nodes:
        raise InputError(f"There is already a node {quoted(new)}. Choose another name." if new else "Type a name.")

    def follow(name: str) -> str:
        return new if name == old else name

    graph = graph_of(recipe.nodes)
    changed: dict[str, dict[str, Any]] = {}
    for node in graph.values():
        if old in node.parents:
            changed[node.name] = {"parents": list(map(follow, node.parents))}
            if isinstance(strengths := node.stated.get("strengths"), Mapping):
                changed[node.name]["strengths"] = {follow(key): value for key, value in strengths.items()}
    pieces = [piece._replace(node=follow(piece.node)) for piece in pieces_of(recipe)]
    events = {str(Key.of(old, state)): str(Key.of(new, state)) for state in graph[old].states}
    nodes = {follow(name): stated for name, stated in with_nodes(recipe, changed).nodes.items()}
    recipe = replace(recipe, nodes=nodes, actions=with_quantities_renamed(recipe.actions, events))
    return _with_question(with_pieces(recipe, pieces), follow)


def _with_question(recipe: Recipe, follow: Callable[[str], str | None]) -> Recipe:
    for setting in NAMING:
        names = list(filter(None, map(follow, nodes_named(setting, recipe))))
        recipe = setting.write(recipe, None if not names else names[0] if setting is FIND else names)
    return recipe


def learnable(recipe: Recipe) -> list[str]:
    """The nodes whose chances were never typed, and whose table has columns for them and their causes."""
    if (table := recipe.observations) is None:
        return []
    nodes = (node for node in graph_of(recipe.nodes).values() if all(map(table.has, (node.name, *node.parents))))
    return [node.name for node in nodes if (rows := typed_rows(node)) and all(row == UNTOUCHED for row in rows)]


def with_learning(recipe: Recipe) -> Recipe:
    return with_nodes(recipe, {name: {"chances": None} for name in learnable(recipe)})
