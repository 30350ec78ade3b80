"""The parts of a finding as blocks, for every form of report and for the clipboard."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from engine.contract.assumptions import checks_line
from engine.contract.finding import Finding, KeyFigure, Page
from engine.figures.figure import Figure
from engine.figures.printing.plate import Plate, Size, Style
from engine.figures.sheet import Sheet
from engine.reports.blocks import Image, KeyFigures, Paragraph, ReportBlock, TableBlock
from engine.reports.methods import caution, chains_caution, context
from engine.reports.plates import caption
from engine.wording.printable import one_line

MOST_ROWS = 1000
PICTURE_DPI = 250
EXCERPT_STYLE = Style(Size("Excerpt", 6.3, 2.9, 7.6, 9), PICTURE_DPI)
WARNING = "Warning:"
_PAGE_CHARACTERS = 108  # across a table
_WRAPS_AT = 22  # characters in a cell
_KEY_FIGURES_A_ROW = 4
_DRAWN: WeakKeyDictionary[Figure, tuple[object, tuple[bytes, float, float, str]]] = WeakKeyDictionary()


def image(
    finding: Finding,
    figure: Figure,
    words: str,
    picture_format: str,
    style: Style = EXCERPT_STYLE,
    *,
    checks: bool = True,
) -> Image:
    """A caution, the rows chosen and the `checks` are drawn into the picture, which may be lifted out of the report.

    The latest picture of a figure is kept, as a preview asks for it again after every edit.
    """
    from engine.figures.printing.render import render  # slow to load, and the report's dialog can open without it

    plate = Plate(figure, caution=caution(finding), context=context(finding, warnings=False, checks=checks))
    wanted = plate.caution, plate.context, style, picture_format
    kept = _DRAWN.get(figure)
    if kept is None or kept[0] != wanted:
        kept = _DRAWN[figure] = wanted, render(plate, style, picture_format)
    alt = one_line(f"{plate.description} {finding.headline}")
    return Image(one_line(words), alt, picture_format, *kept[1])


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


def tables(sheet: Sheet, words: str, most: int | None = None, rest: str = "") -> Iterator[TableBlock]:
    """A table too wide for a page goes on below. `rest` says where to find any rows beyond the `most`."""
    rows = sheet.rows[: most or MOST_ROWS]
    if len(sheet.rows) > len(rows):
        words += f" These are the first {len(rows):,} of {len(sheet.rows):,} rows. {rest}"
    for part, shown in enumerate(_column_groups(sheet, rows)):
        yield TableBlock(
            "Continued." if part else one_line(words),
            [one_line(sheet.headings[at].text) for at in shown],
            [sheet.headings[at].numeric for at in shown],
            [[one_line(row[at]) for at in shown] for row in rows],
        )


def estimates_caption(page: Page) -> str:
    of_quantities = page.sheet is not None and any(each.text == "Median" for each in page.sheet.headings)
    usual = "The estimate of each quantity, with its uncertainty." if of_quantities else "The result in numbers."
    return caption(page) or usual


def key_figures(figures: Sequence[KeyFigure]) -> Iterator[KeyFigures]:
    for start in range(0, len(figures), _KEY_FIGURES_A_ROW):
        row = figures[start : start + _KEY_FIGURES_A_ROW]
        yield KeyFigures(
            [one_line(each.label) for each in row],
            [one_line(each.value) for each in row],
            [one_line(each.range) for each in row],
        )


def statement(finding: Finding) -> Iterator[ReportBlock]:
    """The finding in words, with its warnings and key figures."""
    yield Paragraph(one_line(finding.headline), "lead")
    if finding.detail:
        yield Paragraph(one_line(finding.detail))
    if line := checks_line(finding.checks):
        said = one_line(str(line))
        yield Paragraph(said, "muted") if line.sound else Paragraph(said, "warning", WARNING)
    warnings = [notice.text for notice in finding.warnings]
    if finding.sampling is not None and not finding.sampling.final:  # a finished run warns of itself
        warnings.insert(0, chains_caution(finding))
    yield from (Paragraph(one_line(text), "warning", WARNING) for text in warnings)
    yield from key_figures(finding.key_figures)
