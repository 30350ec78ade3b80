"""Posterior draws as CSV."""

import codecs
import csv
from itertools import product
from pathlib import Path

import numpy as np

from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.figures.marks import Values
from engine.files import replacing
from engine.formulas.keys import by_name
from engine.reports.progress import Progress, unwatched
from engine.running.steps import check_settings
from engine.tables.formulas import defused

_INDEX = ("chain", "draw")
_CELLS_AT_ONCE = 20_000


def posterior_draws(recipe: Recipe, finding: Finding) -> dict[str, Values]:
    """Each quantity's draws, by chain and draw. An event, such as a hypothesis, is 1 where it is true."""
    settings = check_settings(recipe)
    keys = list(finding.posterior.keys.values())
    return by_name(finding.posterior.draws(keys, (settings.chains, settings.draws), settings.seed))


def write_draws(recipe: Recipe, finding: Finding, path: Path, progress: Progress = unwatched) -> None:
    draws = posterior_draws(recipe, finding)
    if not draws:
        raise InputError("This analysis has no quantities to draw. Export its summaries instead.")
    chains, count = next(iter(draws.values())).shape
    names = [f"{name}_" if name in _INDEX else defused(name) for name in draws]
    rows = max(_CELLS_AT_ONCE // len(draws), 1)
    with replacing(path) as file:
        writer = csv.writer(codecs.getwriter("utf-8")(file, "replace"))
        writer.writerow([*_INDEX, *names])
        for chain, start in product(range(chains), range(0, count, rows)):
            progress((chain + start / count) / chains, f"Writing chain {chain + 1} of {chains}")
            block = np.column_stack([each[chain, start : start + rows] for each in draws.values()])
            writer.writerows([chain + 1, draw, *row] for draw, row in enumerate(block.tolist(), start + 1))
