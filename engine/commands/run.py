"""`priorwise run`: computes a recipe and prints the finding."""

import json
import textwrap
from argparse import Namespace

from engine.commands.chosen import chosen, finding_of
from engine.commands.timing import Timing
from engine.contract.finding import Finding
from engine.figures.sheet import Sheet
from engine.project.project import check_name
from engine.reports.draws import write_draws
from engine.reports.result import result_object
from engine.reports.summaries import write_summaries
from engine.views.deciding import DECIDE
from engine.views.estimates import estimates


def run(arguments: Namespace) -> int:
    if arguments.save:
        check_name(arguments.save)
    project, recipe = chosen(arguments)
    timing = Timing(recipe) if arguments.timing else None
    finding = finding_of(project, recipe)
    result = result_object(finding) if arguments.json or timing else {}
    if timing:
        result["timing"] = timing.seconds(finding)
    if arguments.save:
        from engine.project.project_file import write_project  # most runs need no zip

        write_project(project.with_run(recipe, finding.sampling), arguments.save)
    if arguments.draws:
        write_draws(recipe, finding, arguments.draws)
    if arguments.summaries:
        write_summaries(finding, arguments.summaries)
    print(json.dumps(result, indent=2, allow_nan=False) if result else _as_text(finding))
    return 0


def _as_text(finding: Finding) -> str:
    paragraphs = [f"{finding.headline}\n{finding.detail}"]
    paragraphs += ["\n".join(f"{figure.label}: {figure.value}" for figure in finding.key_figures)]
    if finding.quantities:
        paragraphs.append(_aligned(estimates(finding.quantities, finding.interval)))
    for page in (view.build({}) for view in finding.views if view.name == DECIDE):
        paragraphs += [] if page.sheet is None else [_aligned(page.sheet), textwrap.fill(page.caption, 100)]
    paragraphs += [textwrap.fill(f"Warning: {warning.text}", 100) for warning in finding.warnings]
    rows = f"Rows used: {finding.rows_used:,}. Rows skipped: {finding.rows_skipped:,}."
    return "\n\n".join(filter(None, [*paragraphs, f"Method: {finding.method}. {rows}"]))


def _aligned(sheet: Sheet) -> str:
    lines = [[heading.text for heading in sheet.headings], *sheet.rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pads = [str.rjust if heading.numeric else str.ljust for heading in sheet.headings]
    return "\n".join("  ".join(p(cell, w) for cell, p, w in zip(line, pads, widths, strict=True)) for line in lines)
