"""`priorwise run`: computes each recipe and prints its finding."""

import json
import sys
import textwrap
from argparse import Namespace
from pathlib import Path

from engine.commands.chosen import chosen, finding_of
from engine.commands.refusal import REFUSED, refusal
from engine.commands.timing import Timing
from engine.contract.assumptions import checks_line
from engine.contract.finding import Finding
from engine.errors import InputError
from engine.figures.sheet import Sheet
from engine.project.project import Project, check_name
from engine.reports.draws import write_draws
from engine.reports.result import result_object
from engine.reports.summaries import write_summaries
from engine.tables.row_caches import clear_row_caches
from engine.views.estimates import estimates
from engine.views.tab_names import DECIDE

_OUTPUTS = ("save", "share", "draws", "summaries")  # the flags that name one file to write


def run(arguments: Namespace) -> int:
    if len(arguments.files) > 1:
        return _run_several(arguments)
    print(_output(arguments.files[0], arguments, indent=2))
    return 0


def _run_several(arguments: Namespace) -> int:
    """A refused file does not stop the rest."""
    for flag in _OUTPUTS:
        if getattr(arguments, flag):
            raise InputError(
                f"--{flag} writes one file, so it cannot be used with {len(arguments.files):,} recipes or projects. "
                f"Run them one at a time, or leave out --{flag}."
            )
    as_json = arguments.json or arguments.timing
    status = 0
    for place, file in enumerate(arguments.files):
        clear_row_caches()
        if not as_json:
            gap = "\n" if place else ""
            print(f"{gap}==> {file} <==", flush=True)
        try:
            print(_output(file, arguments, indent=None), flush=True)
        except InputError as error:
            status = REFUSED
            if as_json:
                print(json.dumps({"error": refusal(error)}), flush=True)
            print(f"priorwise: {file}: {refusal(error)}", file=sys.stderr)
    return status


def _output(file: Path, arguments: Namespace, indent: int | None) -> str:
    """Computes one file's analysis, writes the files that were asked for, and returns what to print."""
    for project_file in filter(None, [arguments.save, arguments.share]):
        check_name(project_file)
    outputs = [path for flag in _OUTPUTS if (path := getattr(arguments, flag))]
    project, recipe = chosen(file, arguments.analysis, outputs)
    timing = Timing(recipe) if arguments.timing else None
    finding = finding_of(project, recipe)
    result = result_object(finding) if arguments.json or timing else {}
    if timing:
        result["timing"] = timing.seconds(finding)
    if arguments.save or arguments.share:
        _write_projects(project.with_run(recipe, finding.sampling), arguments.save, arguments.share)
    if arguments.draws:
        write_draws(recipe, finding, arguments.draws)
    if arguments.summaries:
        write_summaries(finding, arguments.summaries)
    return json.dumps(result, indent=indent, allow_nan=False) if result else _as_text(finding)


def _write_projects(project: Project, whole: Path | None, shared: Path | None) -> None:
    from engine.project.project_file import write_project  # most runs need no zip
    from engine.project.sharing_copy import copy_for_sharing

    if whole:
        write_project(project, whole)
    if shared:
        write_project(copy_for_sharing(project), shared)


def _as_text(finding: Finding) -> str:
    paragraphs = [f"{finding.headline}\n{finding.detail}", str(checks_line(finding.checks) or "")]
    paragraphs += ["\n".join(map(str, finding.key_figures))]
    if finding.posterior.marginals:
        paragraphs.append(_aligned(estimates(finding.posterior, finding.interval)))
    for page in (view.build({}) for view in finding.views if view.name == DECIDE):
        if page.sheet is not None:
            paragraphs += [_aligned(page.sheet), textwrap.fill(page.caption, 100)]
    paragraphs += [textwrap.fill(f"Warning: {warning.text}", 100) for warning in finding.warnings]
    rows = f"Rows used: {finding.rows_used:,}. Rows skipped: {finding.rows_skipped:,}."
    return "\n\n".join(filter(None, [*paragraphs, f"Method: {finding.method}. {rows}"]))


def _aligned(sheet: Sheet) -> str:
    lines = [[heading.text for heading in sheet.headings], *sheet.rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pads = [str.rjust if heading.numeric else str.ljust for heading in sheet.headings]
    return "\n".join("  ".join(p(cell, w) for cell, p, w in zip(line, pads, widths, strict=True)) for line in lines)
