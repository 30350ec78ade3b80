"""What the forms of a report share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import count

from engine.figures.printing.plate import Size, Style
from engine.reports.blocks import HeadingBlock, Paragraph, ReportBlock
from engine.reports.chapter import Chapter
from engine.reports.contents import PICTURE_DPI
from engine.reports.looks import TEXT_WIDTH, layout_of
from engine.reports.options import ReportOptions
from engine.reports.progress import Progress, part_way
from engine.wording.printable import one_line, printable


class ReportForm(ABC):
    """Writes one report. Its `layout` and `remarks` are final once all its blocks have been made."""

    def __init__(self, chapters: Sequence[Chapter], options: ReportOptions, picture_format: str, day: str) -> None:
        self.chapters = chapters
        self.options = options
        self.picture_format = picture_format
        self.day = day
        self.several = len(chapters) > 1
        self.title = one_line(options.title) or ("Findings" if self.several else chapters[0].name)
        self.layout = layout_of(options, several=self.several)
        self.remarks: list[str] = []  # for the author, on what is missing

    @property
    def header(self) -> str:
        return ""

    @property
    def footer(self) -> str:
        return self.title

    @abstractmethod
    def blocks(self, progress: Progress) -> Iterator[ReportBlock]: ...

    def style(self, usual: float, tallest: float) -> Style:
        """Of a picture as wide as the text. Heights are in inches."""
        size = Size("Report", TEXT_WIDTH / 72, min(usual, tallest), tallest, 9)
        return Style(size, PICTURE_DPI, house=self.options.house)


class ChapteredForm(ReportForm):
    """A title, and then each analysis from a new page, with numbered figures and tables."""

    def __init__(self, chapters: Sequence[Chapter], options: ReportOptions, picture_format: str, day: str) -> None:
        super().__init__(chapters, options, picture_format, day)
        self.figures = count(1)
        self.tables = count(1)

    def blocks(self, progress: Progress) -> Iterator[ReportBlock]:
        yield from self.title_blocks()
        opening = list(self.opening())
        yield from opening
        for at, chapter in enumerate(self.chapters):
            if self.several:
                yield HeadingBlock(chapter.name_among(self.chapters), 1, new_page=bool(at or opening))
            yield from self.chapter(chapter, part_way(progress, at, len(self.chapters)))

    def title_blocks(self) -> list[ReportBlock]:
        return [HeadingBlock(self.title, 0), Paragraph(self.day, "muted")]

    def opening(self) -> Iterator[ReportBlock]:
        """What comes before the first analysis."""
        yield from ()

    @abstractmethod
    def chapter(self, chapter: Chapter, progress: Progress) -> Iterator[ReportBlock]: ...

    def section(self, text: str) -> HeadingBlock:
        return HeadingBlock(one_line(text), 1 + self.several)

    def notes(self, chapter: Chapter) -> Iterator[ReportBlock]:
        if self.options.notes and (notes := printable(chapter.recipe.notes).strip()):
            yield self.section("Notes")
            yield from (Paragraph(part.strip("\n")) for part in notes.split("\n\n") if part.strip())
