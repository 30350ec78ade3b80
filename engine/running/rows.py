"""Makes every finding say which rows it rests on, so that none is dropped in silence."""

from dataclasses import replace

from engine.contract.finding import Finding, Notice
from engine.contract.recipe import Recipe
from engine.tables.account import aside_in_words, selection_in_words
from engine.wording.nouns import ROW


def with_rows_accounted_for(recipe: Recipe, finding: Finding) -> Finding:
    notes = []
    detail = finding.detail
    if finding.rows_skipped:
        skipped = ROW.counted(finding.rows_skipped)
        used = ROW.counted(finding.rows_used)
        notes.append(f"Left out {skipped} in which a needed cell is missing, and used {used}.")
    if recipe.data is not None and (rows := recipe.observations) is not None:
        notes += [*rows.notes, aside_in_words(recipe.data, titles=False)]
        if recipe.data.rows and not rows.rows:
            notes.append("No row meets the filter.")
        detail = f"{detail} {selection_in_words(recipe.data, recipe.select)}".strip()
    note = " ".join(filter(None, notes))
    return replace(finding, detail=detail, warnings=[*finding.warnings, *([Notice(note)] if note else [])])
