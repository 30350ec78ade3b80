"""Makes every finding say which rows it rests on, so that none is dropped in silence."""

from dataclasses import replace

from engine.contract.finding import Finding, Notice
from engine.contract.recipe import Recipe
from engine.observations.units import UNIT
from engine.running.catalogue import analysis_named
from engine.tables.account import aside_in_words, selection_in_words
from engine.tables.table import Table
from engine.wording.chances import quoted
from engine.wording.nouns import ROW, listed


def with_rows_accounted_for(recipe: Recipe, finding: Finding) -> Finding:
    notes = []
    detail = finding.detail
    if finding.rows_skipped:
        skipped = ROW.counted(finding.rows_skipped)
        used = ROW.counted(finding.rows_used)
        notes.append(f"Left out {skipped} in which a needed cell is missing, and used {used}.")
    if recipe.data is not None and (rows := recipe.observations) is not None:
        notes += [*rows.notes, aside_in_words(recipe.data, titles=False)]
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
    for role in analysis_named(recipe.analysis).roles:
        own = role if role != UNIT.key and rows.has(role) else ""
        if stated := recipe.columns.get(role, own):
            names = stated if isinstance(stated, list | tuple) else [stated]
            parts.append(f"{role.replace('_', ' ')} {listed([quoted(str(name), 40) for name in names], 8)}")
    origin = (
        data.source.path.name if data.source and data.source.path else data.name and f"the table {quoted(data.name)}"
    )
    return ", in ".join(filter(None, [", ".join(parts), origin]))
