"""Makes every finding say which rows it rests on, so that none is dropped in silence."""

import re
from collections.abc import Iterator
from dataclasses import replace

from engine.contract.finding import Finding, Notice
from engine.contract.recipe import Recipe
from engine.contract.roles import names_in
from engine.observations.units import UNIT
from engine.running.catalogue import analysis_named
from engine.tables.account import aside_in_words, encoding_in_words, merged_labels_in_words, selection_in_words
from engine.tables.notation import folded
from engine.tables.table import Table
from engine.wording.chances import quoted
from engine.wording.nouns import ROW, listed

_CONTEXT = ("date", "unit", "group", "trials", "exposure", "predictors", "adjust_for", "segments", "study")


def _names_in_use(recipe: Recipe) -> Iterator[str]:
    """Every name by which the recipe may mean a column."""
    for chosen in recipe.columns.values():
        yield from map(str, chosen if isinstance(chosen, list | tuple) else [chosen])
    yield from (condition.column for condition in recipe.select.where)
    if recipe.select.tally:
        yield recipe.select.tally.group
    yield from (name for step in (recipe.data.steps if recipe.data else ()) for name in step.matched)
    roles = analysis_named(recipe.analysis).roles
    yield from (role for role in roles if role not in recipe.columns)
    if not roles:  # a model names its columns in its own text
        yield from re.findall(r"\w+", " ".join(map(str, recipe.options.values())))


def outcome_names(recipe: Recipe) -> set[str]:
    """The columns that may hold what it learns from, as against those that only place or describe a row."""
    if (table := recipe.observations) is None:
        return set()
    roles = analysis_named(recipe.analysis).roles
    names = [name for role in roles if role not in _CONTEXT for name in names_in(recipe.columns.get(role, role))]
    for value in recipe.options.values():  # such as the text of a model
        names += (in_marks or bare for in_marks, bare in re.findall(r"`([^`]+)`|(\w+)", str(value)))
    return {folded(name) for name in names if table.has(name) and table.column(name).kind != "date"}


def with_rows_accounted_for(recipe: Recipe, finding: Finding) -> Finding:
    notes = []
    detail = finding.detail
    if finding.rows_skipped:
        skipped = ROW.counted(finding.rows_skipped)
        used = ROW.counted(finding.rows_used)
        notes.append(f"Left out {skipped} {finding.why_skipped}, and used {used}.")
    if recipe.data is not None and (rows := recipe.observations) is not None:
        notes += [*rows.notes, aside_in_words(recipe.data, titles=False), encoding_in_words(recipe.data)]
        notes += merged_labels_in_words(recipe.data.reached, _names_in_use(recipe))
        if recipe.data.reached.rows and not rows.rows:
            notes.append("No row meets the filter.")
        selection = selection_in_words(recipe.data.reached, recipe.select)
        detail = f"{detail} {selection}".strip()
        finding = replace(finding, selection=selection, source=_source(recipe, recipe.data, rows))
    note = " ".join(filter(None, notes))
    return replace(finding, detail=detail, warnings=[*finding.warnings, *([Notice(note)] if note else [])])


def _source(recipe: Recipe, data: Table, rows: Table) -> str:
    """Such as: outcome “bought” and group “variant”, in visits.csv. The file's folder is nobody else's business."""
    parts = []
    analysis = analysis_named(recipe.analysis)
    for role in analysis.roles:
        own = role if role not in (UNIT.key, *analysis.stated_roles) and rows.has(role) else ""
        if stated := recipe.columns.get(role, own):
            names = stated if isinstance(stated, list | tuple) else [stated]
            parts.append(f"{role.replace('_', ' ')} {listed([quoted(str(name), 40) for name in names], 8)}")
    origin = (
        data.source.path.name if data.source and data.source.path else data.name and f"the table {quoted(data.name)}"
    )
    return ", in ".join(filter(None, [", ".join(parts), origin]))
