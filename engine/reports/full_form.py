"""The full report: the finding, the estimates, every view that was ticked, and the methods."""

from collections.abc import Iterator

from engine.contract.finding import PRINTED, Page
from engine.errors import InputError
from engine.reports.blocks import Paragraph, ReportBlock, TableBlock
from engine.reports.chapter import ESTIMATES, Chapter
from engine.reports.contents import estimates_caption, image, statement, tables
from engine.reports.form import ChapteredForm
from engine.reports.methods import caution, listing, method_paragraphs
from engine.reports.plates import caption, part_of
from engine.reports.progress import Progress, part_way
from engine.wording.printable import one_line, printable

MOST_PARTS = 6
_MOST_LEADING_ROWS = 40  # a longer table of estimates would hold the figures back for pages
_SAMPLE_ROWS = 15


def _parts(chapter: Chapter, name: str, progress: Progress) -> list[Page]:
    """All the parts of a long figure. Of one that would fill many pages, only the part that the user chose."""
    page = chapter.page(name, progress, {PRINTED: True})
    part = part_of(page)
    if part is None or len(part.choices) > MOST_PARTS:
        return [page]
    return [chapter.page(name, moved={PRINTED: True, part.key: choice}) for choice in part.choices]


class FullForm(ChapteredForm):
    def opening(self) -> Iterator[ReportBlock]:
        if self.several:
            rows = [
                [each.name_among(self.chapters), one_line(f"{each.finding.headline} {caution(each.finding)}")]
                for each in self.chapters
            ]
            yield TableBlock("", ["Analysis", "Finding"], [False, False], rows)

    def chapter(self, chapter: Chapter, progress: Progress) -> Iterator[ReportBlock]:
        finding = chapter.finding
        names = [view.name for view in finding.views]
        shown = [name for name in names if name in chapter.views and name != ESTIMATES]
        estimates = chapter.page(ESTIMATES) if ESTIMATES in names else Page()
        long = estimates.sheet is not None and len(estimates.sheet.rows) > _MOST_LEADING_ROWS
        heading = chapter.name if self.several else self.title
        yield self.section("Finding" if heading == chapter.question else chapter.question)
        yield from statement(finding)
        yield from self.notes(chapter)
        yield from self._estimates(chapter, estimates, "Estimates", _SAMPLE_ROWS if long else None)
        for at, name in enumerate(shown):
            try:
                yield from self._view(chapter, name, part_way(progress, at, len(shown)))
            except InputError as error:
                self.remarks.append(f'Left out "{name}" of "{chapter.name}": {error.message}')
        yield self.section("Methods")
        yield from (Paragraph(one_line(text)) for text in method_paragraphs(finding))
        if listing(finding):
            yield Paragraph(printable(listing(finding)), "listing")
        if long:
            yield from self._estimates(chapter, estimates, "All the estimates", None)

    def _estimates(self, chapter: Chapter, page: Page, heading: str, most: int | None) -> Iterator[ReportBlock]:
        if page.sheet:
            words = f"Table {next(self.tables)}. {estimates_caption(page)} {caution(chapter.finding)}"
            yield self.section(heading)
            yield from tables(page.sheet, words, most, "The rest follow the methods." if most else "")

    def _view(self, chapter: Chapter, name: str, progress: Progress) -> Iterator[ReportBlock]:
        finding = chapter.finding
        page, *later = _parts(chapter, name, progress)
        if page.figure or page.sheet:
            yield self.section(name)
        if page.figure:
            style = self.style(2.9, self.layout.text_height / 72 - 1.6)
            number = f"Figure {next(self.figures)}"
            words = f"{number}. {caption(page, whole=bool(later))}"
            yield image(finding, page.figure, words, self.picture_format, style)
            for part in later:
                if part.figure:
                    own = "" if part.caption == page.caption else part.caption
                    yield image(finding, part.figure, f"{number}, continued. {own}", self.picture_format, style)
        if page.sheet:
            words = ("" if page.figure else caption(page)) or f"{name}, in numbers."
            yield from tables(page.sheet, f"Table {next(self.tables)}. {words} {caution(finding)}")
