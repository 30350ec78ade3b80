"""A deck with a slide for each finding, and its method in the notes."""

import io
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.presentation import Presentation as Deck

from engine import VERSION
from engine.figures.house import HouseStyle
from engine.figures.palette import LIGHT, contrast_of
from engine.figures.rect import Rect
from engine.reports.brief import Brief, brief_of
from engine.reports.chapter import Chapter, is_unnamed
from engine.reports.methods import listing, methods
from engine.reports.options import ReportOptions
from engine.reports.progress import Progress, part_way
from engine.reports.slides.finding_slide import FindingSlide, write_title
from engine.reports.slides.frame import TITLES, SlideFrame, frame_of, layouts_of
from engine.reports.slides.own_template import own_deck
from engine.reports.slides.shapes import add_placeholder, put, stand_in
from engine.reports.slides.template import opened
from engine.wording.printable import font_remarks, one_line, printable

_LONGEST_PROPERTY = 255  # characters
_FOOTER_PROMPTS = ("", "footer", "footer text", "add a footer", "sample footer text")
_FAINTEST = 1.8  # the contrast of a colour in which a curve can still be seen


def written(chapters: Sequence[Chapter], options: ReportOptions, progress: Progress) -> tuple[bytes, list[str]]:
    deck, remarks = deck_of(chapters, options, progress)
    file = io.BytesIO()
    deck.save(file)
    return file.getvalue(), remarks


def deck_of(chapters: Sequence[Chapter], options: ReportOptions, progress: Progress) -> tuple[Deck, list[str]]:
    """With a remark on any letters that could not be drawn. Several findings get a cover."""
    house = options.house
    deck = opened(house.template) if house.template else own_deck(house)
    frame = frame_of(deck)._replace(snug=not house.template)
    title = one_line(options.title) or (chapters[0].name if len(chapters) == 1 else "Findings")
    if len(chapters) > 1:
        _add_cover(deck, title, frame)
    boxes = ""
    for done, chapter in enumerate(chapters):
        brief = brief_of(chapter, part_way(progress, done, len(chapters)))
        name = title if len(chapters) == 1 and is_unnamed(chapter.recipe) else chapter.name_among(chapters)
        brief = replace(brief, name=name, notes=brief.notes if options.notes else "")
        slide = _new_slide(deck, frame.layout, TITLES)
        boxes += FindingSlide(slide, frame, _figure_style(house, frame)).fill(brief)
        _add_footers(slide, len(deck.slides))
        _add_notes(slide, "\n\n".join(filter(None, _notes(brief, chapter))))
    _list_notes_master(deck)
    _describe(deck, title)
    return deck, font_remarks(boxes)


def _figure_style(house: HouseStyle, frame: SlideFrame) -> HouseStyle:
    """Figures follow the template wherever the house style is silent."""
    accents = tuple(filter(None, (frame.theme.colour(f"accent{number}") for number in range(1, 7))))
    usable = (
        house.template
        and len(set(accents)) == 6
        and all(contrast_of(colour, LIGHT.paper) > _FAINTEST for colour in accents[:2])
    )
    return replace(
        house, colours=house.colours or (accents if usable else ()), font=stand_in(frame.text.font) or house.font
    )


def _new_slide(deck: Deck, layout: Any, kept: tuple[PP_PLACEHOLDER, ...]) -> Any:
    """With one placeholder of each kind that is kept. Any other would show as an empty prompt."""
    slide = deck.slides.add_slide(layout)
    seen = set()
    for shape in list(slide.placeholders):
        kind = shape.placeholder_format.type
        if kind not in kept or kind in seen:
            shape.element.getparent().remove(shape.element)
        seen.add(kind)
    return slide


def _add_cover(deck: Deck, title: str, frame: SlideFrame) -> None:
    def is_cover(layout: Any) -> bool:
        return any(shape.placeholder_format.type == PP_PLACEHOLDER.CENTER_TITLE for shape in layout.placeholders)

    layout = next(filter(is_cover, layouts_of(deck)), None)
    if layout is None:
        write_title(_new_slide(deck, frame.layout, TITLES), title, frame)
        return
    today = date.today()
    for shape in _new_slide(deck, layout, (PP_PLACEHOLDER.CENTER_TITLE, PP_PLACEHOLDER.SUBTITLE)).placeholders:
        shape.text_frame.text = title if shape.placeholder_format.type in TITLES else f"{today.day} {today:%B %Y}"


def _add_footers(slide: Any, number: int) -> None:
    """The slide's number, and any footer that the template has words for, such as "Confidential"."""
    for shape in slide.slide_layout.placeholders:
        kind = shape.placeholder_format.type
        worded = kind == PP_PLACEHOLDER.FOOTER and shape.text_frame.text.strip(" <>").casefold() not in _FOOTER_PROMPTS
        if worded or kind == PP_PLACEHOLDER.SLIDE_NUMBER:
            footer = deepcopy(shape.element)
            if footer.xpath(".//@r:*"):  # it has a link or a picture, which belongs to the layout
                continue
            footer.xpath(".//p:cNvPr")[0].set("id", str(max(each.shape_id for each in slide.shapes) + 1))
            for text in footer.xpath(".//a:fld[@type='slidenum']/a:t"):
                text.text = str(number)
            slide.shapes._spTree.insert_element_before(footer, "p:extLst")


def _notes(brief: Brief, chapter: Chapter) -> Iterator[str]:
    """All that the slide says, some of which may not have fitted, and then the method."""
    yield brief.name if brief.name.startswith(brief.question) else f"{brief.name}: {brief.question}"
    yield from (brief.caution, brief.detail, "\n".join(map(str, brief.key_figures)), brief.caption)
    yield from (" ".join(brief.advice), "\n".join(brief.caveats), brief.notes)
    yield f"Method: {one_line(methods(chapter.finding))}"
    yield printable(listing(chapter.finding))


def _add_notes(slide: Any, words: str) -> None:
    page = slide.notes_slide
    shape = page.notes_placeholder
    if shape is None:
        shape = add_placeholder(page, "body")
        put(shape, Rect(54, 342, 432, 324))
    shape.text_frame.text = words


def _list_notes_master(deck: Deck) -> None:
    """python-pptx adds one without listing it, as PowerPoint would."""
    if not deck.element.xpath("p:notesMasterIdLst"):
        link = deck.part.relate_to(deck.part.notes_master_part, RELATIONSHIP_TYPE.NOTES_MASTER)
        listed = f'<p:notesMasterIdLst {nsdecls("p", "r")}><p:notesMasterId r:id="{link}"/></p:notesMasterIdLst>'
        deck.element.xpath("p:sldMasterIdLst")[0].addnext(parse_xml(listed))


def _describe(deck: Deck, title: str) -> None:
    about = deck.core_properties
    about.title = title[:_LONGEST_PROPERTY]
    about.last_modified_by = f"Priorwise {VERSION}"
    about.created = about.modified = datetime.now(UTC)
