"""A copy of a project that holds only the rows and columns that its analyses use, and gives the same findings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from engine.contract.finding import Finding
from engine.contract.recipe import Recipe, new_id
from engine.errors import InputError
from engine.project.document import Document
from engine.project.project import Project
from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from engine.running.finished import Finished
from engine.tables.account import selection_in_words
from engine.tables.excerpt import excerpt
from engine.tables.grid import Progress
from engine.tables.notation import folded
from engine.tables.selection import ALL_ROWS
from engine.tables.table import Table


class _Use(NamedTuple):
    """An analysis, with its finding and the rows that it sees."""

    recipe: Recipe
    finding: Finding
    rows: Table
    finished: Mapping[str, Finished]  # for the analyses that it rests on

    def reading(self, table: Table) -> Recipe:
        """The analysis on an excerpt of its rows. Its notes say how those were chosen."""
        assert self.recipe.data is not None
        chosen = selection_in_words(self.recipe.data.result, self.recipe.select)
        notes = "\n\n".join(filter(None, [self.recipe.notes, chosen]))
        return replace(self.recipe, data=table, table=None, select=ALL_ROWS, notes=notes)

    def agrees(self, table: Table) -> bool:
        """Whether its finding is the same on an excerpt. Chains are not run again."""
        recipe = self.reading(table)
        run = self.finding.sampling
        finished = {**self.finished, **({recipe.id: Finished(recipe, run)} if run else {})}
        try:
            return _essence(compute(recipe, finished=finished)) == _essence(self.finding)
        except InputError:
            return False


def copy_for_sharing(project: Project, progress: Progress = lambda share: None) -> Project:
    """Steps, filters and tallies are applied and then left behind, as are paths and tables that no analysis uses.

    Each finding is worked out from the copy and compared, so this takes a few times as long as the analyses do.
    """
    recipes = {recipe.id: recipe for recipe in project.document.recipes}
    runs = {recipe.id: project.run_of(recipe) for recipe in recipes.values()}
    alike: dict[object, list[Recipe]] = {}
    for recipe in recipes.values():
        if recipe.data is not None:
            alike.setdefault((recipe.data.id, recipe.select), []).append(recipe)
    for done, sharers in enumerate(alike.values()):
        progress(done / len(alike))
        uses = [_use(project, recipe) for recipe in sharers]
        table = _smallest_excerpt(uses)
        for use in uses:
            recipes[use.recipe.id] = use.reading(table)
            runs[use.recipe.id] = use.finding.sampling
    copy = Project(Document(), project.selected)
    for recipe in recipes.values():
        if recipe.data is not None and not copy.document.table(recipe.data.id):
            copy = replace(copy, document=copy.document.with_table(copy.document.imported(recipe.data)))
        shared = replace(recipe, data=recipe.data and copy.document.table(recipe.data.id), select=ALL_ROWS)
        # Its old sources would bring in their whole tables, and a path is nobody else's business.
        copy = replace(copy, document=copy.document.with_recipe(replace(shared, sources={}, nodes_file="")))
    for shared in copy.document.recipes:
        copy = copy.with_run(shared, runs[shared.id])
    return copy


def _use(project: Project, recipe: Recipe) -> _Use:
    try:
        finding = compute(recipe, finished=project.finished)
    except InputError as error:
        raise InputError(
            f'"{recipe.name}" has no finding, so the rows that it uses are not known. Correct or delete it first. '
            f"{error.message}"
        ) from error
    assert recipe.observations is not None
    return _Use(recipe, finding, recipe.observations, project.finished)


def _smallest_excerpt(uses: Sequence[_Use]) -> Table:
    """The columns that are named, and any other without which a finding changes, such as a date that orders rows."""
    rows = uses[0].rows
    whole = replace(excerpt(rows), id=new_id())
    named = {place for use in uses for place in _named_columns(use.recipe, rows)}

    def with_only(places: Sequence[int]) -> Table:
        kept = sorted({*named, *places})
        names = tuple(whole.names[place] for place in kept)
        settings = {name: each for name, each in whole.settings.items() if name in names}
        return replace(whole, names=names, contents=tuple(whole.contents[place] for place in kept), settings=settings)

    def enough(places: Sequence[int]) -> bool:
        table = with_only(places)
        return all(use.agrees(table) for use in uses)

    def needed(candidates: list[int], kept: list[int]) -> list[int]:
        """The fewest of `candidates` that are enough beside `kept`, found by halving."""
        if enough(kept):
            return []
        if len(candidates) <= 1:
            return candidates
        first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        from_first = needed(first, kept + second)
        return from_first + needed(second, kept + from_first)

    places = needed([place for place in range(len(rows.names)) if place not in named], [])
    if not enough(places):
        raise InputError(
            f'"{uses[0].recipe.name}" would have another finding without the rest of "{rows.name}". '
            "Under How it is read, state the types of its columns, and try again."
        )
    return with_only(places)


def _named_columns(recipe: Recipe, table: Table) -> Iterator[int]:
    """Those that a role names or takes by its own name, and those in the text of a model."""
    roles = [role for role in analysis_named(recipe.analysis).roles if role not in recipe.columns]
    names = {folded(name) for name in (*roles, *_texts(list(recipe.columns.values())))}
    for text in _texts(recipe.options.get("model", "")):
        names.update(map(folded, re.findall(r"`([^`]+)`", text) + re.findall(r"\w+", re.sub("#.*", "", text))))
    return (place for place, name in enumerate(table.names) if folded(name) in names)


def _texts(value: Any) -> list[str]:
    return [text for inner in value for text in _texts(inner)] if isinstance(value, list | tuple) else [str(value)]


def _essence(finding: Finding) -> str:
    """What must not change. It is text, so that NaN equals itself."""
    beliefs = [(name, each.belief.median, each.belief.sd) for name, each in finding.posterior.named.items()]
    claims = [str(claim) for claim in finding.claims]
    rows = finding.rows_used, finding.rows_skipped
    views = [view.name for view in finding.views]
    return repr((finding.headline, beliefs, claims, list(finding.allowed_for), rows, views))
