"""`priorwise report`: writes a report of one analysis, or of all in a project."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from tqdm import tqdm

from engine.commands.chosen import chosen, finding_of
from engine.commands.styling import house_named
from engine.contract.finding import Finding
from engine.errors import InputError
from engine.reports.chapter import Chapter, naming, optional_views
from engine.reports.options import ReportOptions
from engine.reports.plates import check_views
from engine.reports.saving import REPORT_FORMATS, SLIDES, format_of, save_report


def _first_among(wanted: Sequence[str], finding: Finding) -> str:
    names = [view.name for view in finding.views]
    return next((name for name in wanted if name in names), "")


def report(arguments: Namespace) -> int:
    ending = format_of(arguments.out, REPORT_FORMATS)  # a slip in a name should not cost a long run
    house = house_named(arguments.style, arguments.template)
    if arguments.template and ending != SLIDES:
        raise InputError("A template is only for slides. Leave out --template, or give a name that ends in .pptx.")
    if house.template and ending == SLIDES:
        from engine.reports.slides.template import opened  # slow to load

        opened(house.template)
    project, selected = chosen(arguments.file, arguments.analysis, [arguments.out])
    recipes = project.document.recipes if arguments.analysis is None else [selected]
    findings = []
    for recipe in recipes:
        with naming(recipe, len(recipes) > 1):
            findings.append(finding_of(project, recipe))
    wanted = check_views(findings, arguments.tab or [])
    chapters = [
        Chapter(recipe, each, wanted or optional_views(each), featured=_first_among(wanted, each))
        for recipe, each in zip(recipes, findings, strict=True)
    ]
    title = arguments.title or (arguments.file.stem if len(chapters) > 1 else "")
    options = ReportOptions(title, arguments.form, arguments.paper, house)
    with tqdm(
        desc="Writing the report ", total=1, delay=1, leave=False, disable=None, bar_format="{l_bar}{bar}|"
    ) as bar:
        remarks = save_report(chapters, options, arguments.out, lambda share, _: bar.update(share - bar.n))
    for remark in remarks:
        print(f"priorwise: {remark}", file=sys.stderr)
    return 0
