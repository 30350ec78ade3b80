"""What a report says, and in what order."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import count

import msgspec

from engine import VERSION
from engine.contract.assumptions import checks_line
from engine.contract.finding import Finding, Page
from engine.errors import InputError
from engine.figures.figure import Figure
from engine.figures.printing.plate import Plate, Size, Style
from engine.figures.sheet import Sheet
from engine.reports.blocks import HeadingBlock, Image, KeyFigures, Paragraph, ReportBlock, ReportContents, TableBlock
from engine.reports.chapter import ESTIMATES, Chapter
from engine.reports.methods import caution, chains_caution, context, listing, methods
from engine.reports.plates import caption, part_of
from engine.reports.progress import Progress, part_way
from engine.wording.printable import font_remarks, one_line, printable

MOST_ROWS = 1000
MOST_PARTS = 6
_PAGE_CHARACTERS = 105  # across a table
_WRAPS_AT = 22  # characters in a cell
_KEY_FIGURES_A_ROW = 4
_STYLE = Style(Size("Report", 6.3, 2.9, 7.6, 9), dpi=250)
_ESTIMATES_CAPTION = "The estimate of each quantity, with its uncertainty."


def _shown(chapter: Chapter) -> list[str]:
    """In the order of the tabs, and ending with the estimates."""
    names = [view.name for view in chapter.finding.views]
    chosen = [name for name in names if name in chapter.views and name != ESTIMATES]
    return [*chosen, ESTIMATES] if ESTIMATES in names else chosen


def image(finding: Finding, figure: Figure, words: str, picture_format: str) -> Image:
    """A caution, the rows chosen and the checks are drawn into the picture, which may be lifted out of the report."""
    from engine.figures.printing.render import render  # slow to load, and the report's dialog can open without it

    plate = Plate(figure, caution=caution(finding), context=context(finding, warnings=False))
    alt = one_line(f"{plate.description} {finding.headline}")
    return Image(one_line(words), alt, picture_format, *render(plate, _STYLE, picture_format))


def _column_groups(sheet: Sheet, rows: Sequence[Sequence[str]]) -> Iterator[list[int]]:
    """As many columns at a time as a page holds. Each group repeats those that say which row is which."""
    widths = [
        min(max([*map(len, heading.text.split()), *(len(row[at]) for row in rows)], default=0), _WRAPS_AT) + 3
        for at, heading in enumerate(sheet.headings)
    ]
    keys = [0, 1] if [heading.numeric for heading in sheet.headings[:2]] == [True, False] else [0]
    group = list(keys)
    for column in range(len(keys), len(widths)):
        if sum(widths[at] for at in (*group, column)) > _PAGE_CHARACTERS:
            yield group
            group = list(keys)
        group.append(column)
    yield group


def tables(sheet: Sheet, words: str) -> Iterator[TableBlock]:
    """A table too wide for a page goes on below."""
    rows = sheet.rows[:MOST_ROWS]
    if len(sheet.rows) > MOST_ROWS:
        words += f" These are the first {MOST_ROWS:,} of {len(sheet.rows):,} rows."
    for part, shown in enumerate(_column_groups(sheet, rows)):
        yield TableBlock(
            "Continued." if part else one_line(words),
            [one_line(sheet.headings[at].text) for at in shown],
            [sheet.headings[at].numeric for at in shown],
            [[one_line(row[at]) for at in shown] for row in rows],
        )


def statement(finding: Finding) -> Iterator[ReportBlock]:
    """The finding in words, with its warnings and key figures."""
    yield Paragraph(one_line(finding.headline), "lead")
    if finding.detail:
        yield Paragraph(one_line(finding.detail))
    if line := checks_line(finding.checks):
        yield Paragraph(one_line(str(line)), "muted" if line.sound else "warning")
    warnings = [notice.text for notice in finding.warnings]
    if finding.sampling is not None and not finding.sampling.final:  # a finished run warns of itself
        warnings.insert(0, chains_caution(finding))
    yield from (Paragraph(one_line(text), "warning") for text in warnings)
    for start in range(0, len(finding.key_figures), _KEY_FIGURES_A_ROW):
        figures = finding.key_figures[start : start + _KEY_FIGURES_A_ROW]
        yield KeyFigures([one_line(each.label) for each in figures], [one_line(each.reading) for each in figures])


class _ChapterWriter:
    def __init__(self, chapters: Sequence[Chapter], picture_format: str, progress: Progress) -> None:
        self._format = picture_format
        self._progress = progress
        self._figures = count(1)
        self._tables = count(1)
        self._steps = count()
        self._total = sum(len(_shown(chapter)) for chapter in chapters) + 1
        self._several = len(chapters) > 1
        self._level = 1 + self._several
        self.left_out: list[str] = []

    def chapter(self, chapter: Chapter) -> Iterator[ReportBlock]:
        finding = chapter.finding
        notes = printable(chapter.recipe.notes).strip()
        if self._several:
            yield HeadingBlock(chapter.name, 1, new_page=True)
        yield HeadingBlock(chapter.question, self._level)
        yield from statement(finding)
        if notes:
            yield HeadingBlock("Notes", self._level)
            yield from (Paragraph(part.strip("\n")) for part in notes.split("\n\n") if part.strip())
        for name in _shown(chapter):
            try:
                yield from self._view(finding, name, self._parts(chapter, name))
            except InputError as error:
                self.left_out.append(f'Left out "{name}" of "{chapter.name}": {error.message}')
        yield HeadingBlock("Methods", self._level)
        yield Paragraph(one_line(methods(finding)))
        if listing(finding):
            yield Paragraph(printable(listing(finding)), "listing")

    def _parts(self, chapter: Chapter, name: str) -> list[Page]:
        """All the parts of a long figure. Of one that would fill many pages, only the part that the user chose."""
        page = chapter.page(name, part_way(self._progress, next(self._steps), self._total))
        part = part_of(page)
        if part is None or len(part.choices) > MOST_PARTS:
            return [page]
        build = chapter.finding.view(name).build
        picks = chapter.picks.get(name, {})
        return [page if choice == part.value else build({**picks, part.key: choice}) for choice in part.choices]

    def _view(self, finding: Finding, name: str, parts: Sequence[Page]) -> Iterator[ReportBlock]:
        page = parts[0]
        if page.figure or page.sheet:
            yield HeadingBlock("Estimates" if name == ESTIMATES else one_line(name), self._level)
        for part in parts:
            if part.figure:
                yield image(finding, part.figure, f"Figure {next(self._figures)}. {caption(part)}", self._format)
        if page.sheet:
            words = "" if page.figure else caption(page)
            words = words or (_ESTIMATES_CAPTION if name == ESTIMATES else f"{name}, in numbers.")
            yield from tables(page.sheet, f"Table {next(self._tables)}. {words} {caution(finding)}")


def _overview(chapters: Sequence[Chapter]) -> Iterator[ReportBlock]:
    yield HeadingBlock("Summary", 1)
    rows = [[each.name, one_line(f"{each.finding.headline} {caution(each.finding)}")] for each in chapters]
    yield TableBlock("", ["Analysis", "Finding"], [False, False], rows)


def _fontless(blocks: Sequence[ReportBlock]) -> str:
    """Of the running text only the letters count, as a document can show coloured symbols that a picture cannot."""
    from engine.figures.printing.fonts import fontless

    text = msgspec.json.encode([block for block in blocks if not isinstance(block, Image)]).decode()
    in_pictures = "".join(block.fontless for block in blocks if isinstance(block, Image))
    return in_pictures + fontless("".join(filter(str.isalpha, dict.fromkeys(text))))


def report_of(chapters: Sequence[Chapter], title: str, picture_format: str, progress: Progress) -> ReportContents:
    """With no `title`, a report of one analysis takes its name."""
    title = one_line(title) or (chapters[0].name if len(chapters) == 1 else "Findings")
    today = date.today()
    writer = _ChapterWriter(chapters, picture_format, progress)
    blocks: list[ReportBlock] = [HeadingBlock(title, 0), Paragraph(f"{today.day} {today:%B %Y}", "muted")]
    if len(chapters) > 1:
        blocks += _overview(chapters)
    for chapter in chapters:
        blocks += writer.chapter(chapter)
    return ReportContents(title, f"Priorwise {VERSION}", blocks, writer.left_out + font_remarks(_fontless(blocks)))
