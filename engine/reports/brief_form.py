"""A report with exactly one page for each analysis. The figure gets the room that the words leave."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from engine.reports.blocks import HeadingBlock, Paragraph, ReportBlock
from engine.reports.brief import Brief, brief_of
from engine.reports.chapter import Chapter, is_unnamed
from engine.reports.contents import WARNING, image, key_figures, tables
from engine.reports.form import ReportForm
from engine.reports.looks import DocumentLayout, layout_of
from engine.reports.measuring import height_of
from engine.reports.progress import Progress, part_way
from engine.wording.printable import one_line

_SCALES = (1.0, 0.93, 0.86)  # of the type, which shrinks before any word is left out
_LEAST_FIGURE = 2.5  # inches
_USUAL_FIGURE = 4.0
_SPARE = 10  # points
_MOST_KEY_FIGURES = 4
_MOST_ROWS = 15
_MOST_NOTES = 600  # characters


class _Allowance(NamedTuple):
    """How many characters each kind of text may have, and how many caveats there may be."""

    notes: int
    prose: int
    labels: int
    caveats: int


_ALLOWANCES = (
    _Allowance(_MOST_NOTES, 2000, 200, 12),
    _Allowance(200, 2000, 200, 12),
    _Allowance(100, 420, 80, 6),
    _Allowance(60, 260, 50, 4),
    _Allowance(40, 150, 30, 3),
    _Allowance(20, 70, 16, 2),
)


def _clipped(text: str, most: int) -> str:
    """At the end of a word where there is one near, so that no number loses its last digits."""
    if len(text) <= most:
        return text
    words = text[:most].rpartition(" ")[0]
    return f"{words if len(words) > most // 2 else text[:most]} …"


def _within(brief: Brief, allowance: _Allowance) -> Brief:
    def prose(text: str) -> str:
        return _clipped(text, allowance.prose)

    def label(text: str) -> str:
        return _clipped(text, allowance.labels)

    caveats = [prose(text) for text in brief.caveats]
    if len(caveats) > allowance.caveats:
        caveats[allowance.caveats - 1 :] = ["There are more caveats than fit here. The full report has them."]
    return replace(
        brief,
        name=label(brief.name),
        headline=prose(brief.headline),
        detail=prose(brief.detail),
        key_figures=[
            each._replace(label=label(each.label), value=label(each.value), range=label(each.range))
            for each in brief.key_figures
        ],
        caption=prose(brief.caption),
        advice=[prose(" ".join(brief.advice))] if brief.advice else [],
        caution=prose(brief.caution),
        caveats=caveats,
        basis=prose(brief.basis),
        notes=_clipped(one_line(brief.notes), allowance.notes),
    )


def _above(brief: Brief, new_page: bool = False) -> Iterator[ReportBlock]:
    yield HeadingBlock(brief.name, 1, new_page)
    yield Paragraph(brief.headline, "lead")
    if brief.detail:
        yield Paragraph(brief.detail)
    if brief.caution:
        yield Paragraph(brief.caution, "warning", WARNING)
    yield from key_figures(brief.key_figures[:_MOST_KEY_FIGURES])


def _below(brief: Brief) -> Iterator[ReportBlock]:
    if brief.advice:
        yield HeadingBlock("What to do", 2)
        yield Paragraph(" ".join(brief.advice), "advice")
    if brief.caveats:
        yield HeadingBlock("Caveats", 2)
        yield from (Paragraph(text, "point") for text in brief.caveats)
    if brief.notes:
        yield Paragraph(brief.notes, "small", "Notes:")
    yield Paragraph(brief.basis, "small")


def _room(brief: Brief, layout: DocumentLayout) -> float:
    """The inches that are left for the figure."""
    words = [*_above(brief), Paragraph(brief.caption, "caption"), *_below(brief)]
    return (layout.text_height - _SPARE - height_of(words, layout)) / 72


class BriefForm(ReportForm):
    @property
    def _title_heads_page(self) -> bool:
        """Whether it is the only analysis's name, or stands in for a name that the user never gave."""
        recipe = self.chapters[0].recipe
        return not self.several and (self.title == self.chapters[0].name or is_unnamed(recipe))

    @property
    def header(self) -> str:
        return "" if self._title_heads_page else self.title

    @property
    def footer(self) -> str:
        return self.day

    def blocks(self, progress: Progress) -> Iterator[ReportBlock]:
        count = len(self.chapters)
        briefs = [self._brief(each, part_way(progress, at, 2 * count)) for at, each in enumerate(self.chapters)]
        self.layout = self._largest_type(briefs)
        for at, (chapter, brief) in enumerate(zip(self.chapters, briefs, strict=True)):
            progress((count + at) / (2 * count), f"{chapter.name}: {brief.view}")
            yield from self._page(chapter, self._fitted(brief), new_page=at > 0)

    def _brief(self, chapter: Chapter, progress: Progress) -> Brief:
        name = self.title if self._title_heads_page else chapter.name_among(self.chapters)
        brief = replace(brief_of(chapter, progress), name=name)
        return brief if self.options.notes else replace(brief, notes="")

    def _largest_type(self, briefs: Sequence[Brief]) -> DocumentLayout:
        """All pages share it."""
        whole = [_within(brief, _ALLOWANCES[0]) for brief in briefs]
        for scale in _SCALES:
            layout = layout_of(self.options, several=self.several, scale=scale)
            if all(_room(brief, layout) >= _LEAST_FIGURE for brief in whole):
                break
        return layout

    def _fitted(self, brief: Brief) -> Brief:
        for allowance in _ALLOWANCES:
            fitted = _within(brief, allowance)
            if _room(fitted, self.layout) >= _LEAST_FIGURE:
                break
        if allowance is not _ALLOWANCES[0] or fitted.notes != one_line(brief.notes):
            self.remarks.append(
                f'Some text of "{fitted.name}" was cut to fit its page. The other forms have all of it.'
            )
        return fitted

    def _page(self, chapter: Chapter, brief: Brief, new_page: bool) -> Iterator[ReportBlock]:
        room = _room(brief, self.layout)
        yield from _above(brief, new_page)
        if figure := brief.page.figure:
            style = self.style(_USUAL_FIGURE, room)
            yield image(chapter.finding, figure, brief.caption, self.picture_format, style, checks=False)
        elif sheet := brief.page.sheet:
            shorter = (next(tables(sheet, brief.caption, most)) for most in range(_MOST_ROWS, 0, -1))
            yield from islice((each for each in shorter if height_of([each], self.layout) <= 72 * room), 1)
        yield from _below(brief)
