"""`priorwise figure`: saves one view as a picture for print."""

import sys
from argparse import Namespace

from engine.commands.chosen import chosen, finding_of
from engine.commands.styling import house_named
from engine.figures.printing.plate import FORMATS, SIZES, Style
from engine.reports.plates import check_views, plate_of, retouched
from engine.reports.saving import format_of, save_figure


def figure(arguments: Namespace) -> int:
    format_of(arguments.out, FORMATS)  # a slip in the name should not cost a long run
    house = house_named(arguments.style)
    style = Style(SIZES[arguments.preset], arguments.dpi, arguments.greyscale, arguments.transparent, house)
    project, recipe = chosen(arguments.file, arguments.analysis, [arguments.out])
    finding = finding_of(project, recipe)
    check_views([finding], [arguments.tab] if arguments.tab else [])
    view = finding.view(arguments.tab)
    page = retouched(view.build({}), recipe, view.name)
    for remark in save_figure(plate_of(finding, view.name, page, recipe.analysis), style, arguments.out):
        print(f"priorwise: {remark}", file=sys.stderr)
    return 0
