"""`priorwise run`: computes a recipe and prints the finding."""

import json
import textwrap
from argparse import Namespace

from engine.analyses.contract.finding import Finding
from engine.analyses.running.batch import compute
from engine.analyses.views.estimates import estimates
from engine.commands.progress import ProgressBar
from engine.commands.timing import Timing
from engine.figures.sheet import Sheet
from engine.project.recipe_file import read_recipe
from engine.reports.draws import write_draws
from engine.reports.result import result_object


def run(arguments: Namespace) -> int:
    recipe = read_recipe(arguments.file)
    timing = Timing(recipe) if arguments.timing else None
    with ProgressBar() as bar:
        finding = compute(recipe, bar.show)
    result = result_object(finding) if arguments.json or timing else {}
    if timing:
        result["timing"] = timing.seconds(finding)
    if arguments.draws:
        write_draws(recipe, finding, arguments.draws)
    print(json.dumps(result, indent=2, allow_nan=False) if result else _as_text(finding))
    return 0


def _as_text(finding: Finding) -> str:
    paragraphs = [f"{finding.headline}\n{finding.detail}"]
    paragraphs += ["\n".join(f"{figure.label}: {figure.value}" for figure in finding.key_figures)]
    if finding.quantities:
        paragraphs.append(_aligned(estimates(finding.quantities, finding.interval)))
    paragraphs += [textwrap.fill(f"Warning: {warning.text}", 100) for warning in finding.warnings]
    rows = f"Rows used: {finding.rows_used:,}. Rows skipped: {finding.rows_skipped:,}."
    return "\n\n".join(filter(None, [*paragraphs, f"Method: {finding.method}. {rows}"]))


def _aligned(sheet: Sheet) -> str:
    lines = [[heading.text for heading in sheet.headings], *sheet.rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pads = [str.rjust if heading.numeric else str.ljust for heading in sheet.headings]
    return "\n".join("  ".join(p(cell, w) for cell, p, w in zip(line, pads, widths, strict=True)) for line in lines)
