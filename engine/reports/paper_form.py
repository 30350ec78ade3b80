"""A report as a short paper: the estimates first, one figure, the methods, and their references."""

from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from engine.contract.finding import Finding
from engine.figures.sheet import Heading, LazyRows, Sheet
from engine.reports.blocks import Paragraph, ReportBlock
from engine.reports.brief import featured_page
from engine.reports.chapter import ESTIMATES, Chapter
from engine.reports.contents import ESTIMATES_CAPTION, image, statement, tables
from engine.reports.form import ChapteredForm
from engine.reports.guides import guide_to
from engine.reports.methods import caution, listing, method_paragraphs
from engine.reports.plates import caption
from engine.reports.progress import Progress
from engine.reports.references import Citations
from engine.wording.printable import one_line, printable

_MOST_ROWS = 16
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


class PaperForm(ChapteredForm):
    def chapter(self, chapter: Chapter, progress: Progress) -> Iterator[ReportBlock]:
        finding = chapter.finding
        guide = guide_to(chapter.recipe.analysis)
        citations = Citations()
        yield from statement(finding)
        yield from self._results(chapter, progress)
        yield self.section("Methods")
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

    def _results(self, chapter: Chapter, progress: Progress) -> Iterator[ReportBlock]:
        finding = chapter.finding
        view, page = featured_page(chapter, progress)
        sheet, words = page.sheet, f"{view}, in numbers."
        own_table = page.printed_only or not page.figure  # such a view is itself the table of results
        if not own_table and any(each.name == ESTIMATES for each in finding.views):
            estimates = chapter.page(ESTIMATES)
            sheet = estimates.sheet and _with_diagnostics(finding, estimates.sheet)
            words = caption(estimates) or ESTIMATES_CAPTION
        if sheet or page.figure:
            yield self.section("Estimates")
        if sheet:
            first, *wider = tables(
                sheet, f"Table {next(self.tables)}. {words} {caution(finding)}", _MOST_ROWS, _ELSEWHERE
            )
            yield structs.replace(first, caption=f"{first.caption} Some columns are left out.") if wider else first
        if page.figure:
            words = f"Figure {next(self.figures)}. {caption(page)}"
            yield image(finding, page.figure, words, self.picture_format, self.style(2.8, 5), checks=False)
