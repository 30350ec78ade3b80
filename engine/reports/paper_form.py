"""A report as a short paper: the estimates first, one figure, the methods, and their references."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from msgspec import structs

from engine.contract.finding import Finding, Page
from engine.figures.marks import Values
from engine.figures.sheet import Heading, LazyRows, Sheet
from engine.reports.blocks import HeadingBlock, Paragraph, ReportBlock
from engine.reports.brief import featured_page
from engine.reports.chapter import ESTIMATES, Chapter
from engine.reports.contents import estimates_caption, image, statement, tables
from engine.reports.form import ChapteredForm
from engine.reports.guides import guide_to
from engine.reports.measuring import height_of
from engine.reports.methods import caution, listing, method_paragraphs
from engine.reports.plates import caption
from engine.reports.progress import Progress
from engine.reports.references import Citations
from engine.wording.printable import one_line, printable

_MOST_ROWS = 12
_FEWER_ROWS = (9, 6)
_LEAST_FIGURE = 2.4  # inches
_LEAST_OVERLEAF = 2.2  # of one that shares the page of the methods
_USUAL_FIGURE = 3.6
_SPARE = 10  # points
_ELSEWHERE = "The full report has them all."


def _with_diagnostics(finding: Finding, sheet: Sheet) -> Sheet:
    """Reviewers look for R-hat and the effective sample size beside each sampled estimate."""
    run = finding.sampling
    names = list(finding.posterior.named)
    if run is None or len(names) != len(sheet.rows):
        return sheet

    def cells(name: str) -> list[str]:
        found = run.diagnostics(name) if name in run.names else None
        if found is None or found.rhat is None or found.ess_bulk is None:
            return ["", ""]
        return [f"{found.rhat:.3f}", f"{found.ess_bulk:,.0f}"]

    kept = [at for at, heading in enumerate(sheet.headings) if heading.text != "Mean"]
    rows = LazyRows(len(names), lambda row: [*(sheet.rows[row][at] for at in kept), *cells(names[row])])
    return replace(sheet, headings=[*(sheet.headings[at] for at in kept), Heading("R-hat"), Heading("ESS")], rows=rows)


def _without_repeats(finding: Finding, sheet: Sheet) -> Sheet:
    """One quantity may go by two names, as a straight line's slope and its average slope do."""
    run = finding.sampling
    names = list(finding.posterior.named)
    if run is None or len(names) != len(sheet.rows):
        return sheet
    leading: list[Values] = []
    repeats = set()
    for row, name in enumerate(names[: 3 * _MOST_ROWS]):
        if name not in run.names or not np.ptp(draws := run.draws(name)):
            continue
        if any(np.allclose(draws, earlier, rtol=0, atol=1e-6 * draws.std()) for earlier in leading):
            repeats.add(row)
        leading.append(draws)
    kept = [row for row in range(len(names)) if row not in repeats]
    return Sheet(sheet.headings, LazyRows(len(kept), lambda row: sheet.rows[kept[row]]))


def _flattened(sheet: Sheet) -> Sheet:
    """Without the rows that head a section, and with the name of its block on every row."""
    if not sheet.looks:
        return sheet
    rows = []
    name = ""
    for (first, *rest), look in zip(sheet.rows, sheet.looks, strict=True):
        name = first if look.leads else name
        if not look.section:
            rows.append([name if look.leads or not first else f"{name} ({first})", *rest])
    return Sheet(sheet.headings, rows)


class PaperForm(ChapteredForm):
    """The results have the first page, and the methods the second. A figure with no room goes above the methods."""

    def chapter(self, chapter: Chapter, progress: Progress) -> Iterator[ReportBlock]:
        finding = chapter.finding
        view, page = featured_page(chapter, progress)
        opening = [*statement(finding), self.section("Estimates")]
        room = self.layout.text_height - _SPARE - height_of([*self._above(chapter), *opening], self.layout)
        heading = self.section("Methods")
        methods = list(self._methods(chapter))
        words = f"Figure {next(self.figures)}. {caption(page)}" if page.figure else ""
        under = height_of([Paragraph(words, "caption")], self.layout)
        overleaf = (self.layout.text_height - under - height_of([heading, *methods], self.layout)) / 72
        table: list[ReportBlock] = []
        for shortened in self._tables(chapter, view, page):
            table = [shortened]
            tallest = (room - height_of(table, self.layout) - under) / 72
            if not page.figure or tallest >= _LEAST_FIGURE or overleaf >= _LEAST_OVERLEAF:
                break
        results = [*opening, *table]
        room -= height_of(table, self.layout)
        if page.figure:
            tallest = (room - under) / 72
            style = self.style(_USUAL_FIGURE, tallest)
            if tallest < _LEAST_FIGURE:
                style = self.style(_LEAST_FIGURE, min(max(overleaf, _LEAST_OVERLEAF), _USUAL_FIGURE))
            results.append(image(finding, page.figure, words, self.picture_format, style, checks=False))
            room -= height_of(results[-1:], self.layout)
        yield from results
        yield structs.replace(heading, new_page=room > -_SPARE)
        yield from methods

    def _above(self, chapter: Chapter) -> Iterator[ReportBlock]:
        """The headings on its first page."""
        if chapter is self.chapters[0]:
            yield from self.title_blocks()
        if self.several:
            yield HeadingBlock(chapter.name_among(self.chapters), 1)

    def _tables(self, chapter: Chapter, view: str, page: Page) -> Iterator[ReportBlock]:
        """The table of estimates with ever fewer rows, for when the figure fits on neither page."""
        finding = chapter.finding
        sheet, words = page.sheet, f"{view}, in numbers."
        # A view that is a table on screen is itself the table of results, but it lacks a run's diagnostics.
        own_table = not page.figure or (page.printed_only and finding.sampling is None)
        if not own_table and any(each.name == ESTIMATES for each in finding.views):
            estimates = chapter.page(ESTIMATES)
            sheet = estimates.sheet and _without_repeats(finding, _with_diagnostics(finding, estimates.sheet))
            words = estimates_caption(estimates)
        if sheet:
            words = f"Table {next(self.tables)}. {words} {caution(finding)}"
            for rows in (_MOST_ROWS, *_FEWER_ROWS):
                first, *wider = tables(_flattened(sheet), words, rows, _ELSEWHERE)
                yield structs.replace(first, caption=f"{first.caption} Some columns are left out.") if wider else first

    def _methods(self, chapter: Chapter) -> Iterator[ReportBlock]:
        finding = chapter.finding
        guide = guide_to(chapter.recipe.analysis)
        citations = Citations()
        model, *others = method_paragraphs(finding, citations.filled_in(guide.approach), citations.cite)
        yield Paragraph(one_line(model))
        if listing(finding):
            yield Paragraph(printable(listing(finding)), "listing")
        yield from (Paragraph(one_line(text)) for text in others)
        if guide.limits:
            yield Paragraph(guide.limits, label="Limits.")
        yield from self.notes(chapter)
        yield self.section("References")
        yield from (Paragraph(text, "reference") for text in citations.references())
