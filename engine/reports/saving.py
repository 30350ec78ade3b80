"""Writes a figure or a report in the format that the ending of its name asks for."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from engine.errors import InputError
from engine.figures.printing.plate import FORMATS, Plate, Style
from engine.files import check_outputs, write_file
from engine.reports.chapter import Chapter
from engine.reports.options import ReportOptions
from engine.reports.progress import Progress, unwatched
from engine.wording.printable import font_remarks


class ReportFormat(NamedTuple):
    label: str
    module: str  # has `written`, and is slow to load
    pictures: str


DOCUMENT_FORMATS = {
    "pdf": ReportFormat("PDF", "engine.reports.pdf", "svg"),
    "docx": ReportFormat("Word", "engine.reports.word", "png"),
    "html": ReportFormat("Web page", "engine.reports.web", "svg"),
}
SLIDES = "pptx"  # which have one form, and the size of their template
_WITHOUT_TEMPLATE = "The preview is without your template. The saved slides take its look and layout."
REPORT_FORMATS = {**DOCUMENT_FORMATS, SLIDES: ReportFormat("PowerPoint", "engine.reports.slides.deck", "png")}


def format_of(path: Path, formats: Collection[str]) -> str:
    ending = path.suffix.lower().removeprefix(".")
    if ending not in formats:
        *others, last = (f".{each}" for each in formats)
        raise InputError(
            f'Cannot tell what to write from "{path.name}". Give a name that ends in {", ".join(others)} or {last}.'
        )
    return ending


def save_figure(plate: Plate, style: Style, path: Path) -> Sequence[str]:
    """Returns a remark on any letters that could not be drawn."""
    from engine.figures.printing.render import render

    picture = render(plate, style, format_of(path, FORMATS))
    write_file(path, picture.data)
    return font_remarks(picture.fontless)


def save_report(
    chapters: Sequence[Chapter], options: ReportOptions, path: Path, progress: Progress = unwatched
) -> Sequence[str]:
    """Returns a remark on whatever had to be left out, and on any letters that could not be drawn."""
    from engine.reports.forms import report_of

    ending = format_of(path, REPORT_FORMATS)
    chosen = REPORT_FORMATS[ending]
    if ending == SLIDES:
        check_outputs([path], [Path(options.house.template)] if options.house.template else [])
        slides, remarks = import_module(chosen.module).written(chapters, options, progress)
        write_file(path, slides)
        return list(remarks)
    report = report_of(chapters, options, chosen.pictures, lambda share, step: progress(0.95 * share, step))
    progress(0.95, "Laying out the pages")
    contents = import_module(chosen.module).written(report)
    progress(1, "Writing the file")
    write_file(path, contents)
    return report.remarks


class ReportPreview(NamedTuple):
    pages: Sequence[bytes]  # each a PNG file
    remarks: Sequence[str]


def _preview_slides(
    chapters: Sequence[Chapter], options: ReportOptions, dpi: float, progress: Progress
) -> ReportPreview:
    """Only PowerPoint can draw the artwork of a user's template."""
    from engine.reports.slides.deck import deck_of
    from engine.reports.slides.preview import slide_pictures

    deck, remarks = deck_of(chapters, replace(options, house=replace(options.house, template="")), progress)
    progress(1, "Drawing the slides")
    return ReportPreview(
        slide_pictures(deck, dpi), [_WITHOUT_TEMPLATE, *remarks] if options.house.template else remarks
    )


def preview_pages(
    chapters: Sequence[Chapter], options: ReportOptions, ending: str, dpi: float, progress: Progress
) -> ReportPreview:
    """A Word file and a web page are shown as their PDF would be."""
    from engine.reports.forms import report_of
    from engine.reports.pdf import pages

    if ending == SLIDES:
        return _preview_slides(chapters, options, dpi, progress)
    report = report_of(chapters, options, "svg", progress)
    progress(1, "Laying out the pages")
    return ReportPreview(pages(report, dpi), report.remarks)
