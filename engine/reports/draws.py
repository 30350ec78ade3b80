"""Posterior draws as CSV."""

import csv
from pathlib import Path

import numpy as np

from engine.analyses.contract.finding import Finding
from engine.analyses.contract.joint import joint_draws
from engine.analyses.contract.recipe import Recipe
from engine.analyses.running.steps import check_settings
from engine.errors import InputError
from engine.figures.marks import Values
from engine.tables.formulas import defused

_ROWS_AT_ONCE = 10_000


def posterior_draws(recipe: Recipe, finding: Finding) -> dict[str, Values]:
    """Each quantity's draws, by chain and draw. A hypothesis is 1 in the draws in which it is true."""
    settings = check_settings(recipe)
    names = [*finding.quantities, *finding.hypotheses]
    return joint_draws(finding, names, (settings.chains, settings.draws), settings.seed)


def write_draws(recipe: Recipe, finding: Finding, path: Path) -> None:
    draws = posterior_draws(recipe, finding)
    if not draws:
        raise InputError("This analysis has no quantities to draw. Leave out --draws.")
    chains, count = next(iter(draws.values())).shape
    try:
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["chain", "draw", *map(defused, draws)])
            for chain in range(chains):
                for start in range(0, count, _ROWS_AT_ONCE):
                    block = np.column_stack([each[chain, start : start + _ROWS_AT_ONCE] for each in draws.values()])
                    writer.writerows([chain + 1, draw, *row] for draw, row in enumerate(block.tolist(), start + 1))
    except OSError as error:
        raise InputError(f'Cannot write "{path}": {error.strerror}. Choose another place.') from error
