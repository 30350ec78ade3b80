"""Finds the layout of a template that best holds a finding, and the room that it leaves."""

from typing import Any, NamedTuple

from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.presentation import Presentation as Deck
from pptx.slide import SlideLayout

from engine.figures.rect import Rect
from engine.reports.slides.theme import EMU, Lettering, Theme

TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)
FOOTERS = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
_BODIES = (PP_PLACEHOLDER.OBJECT, PP_PLACEHOLDER.BODY)
_ROOMY = 0.35  # of the slide


class SlideFrame(NamedTuple):
    """`scale` is the height of the slide against the usual 7.5 inches."""

    layout: SlideLayout
    title: Rect
    body: Rect
    heading: Lettering
    text: Lettering
    theme: Theme
    scale: float
    snug: bool = False  # nothing is drawn between the title and the body, so the body can follow a short title up


def layouts_of(deck: Deck) -> list[SlideLayout]:
    return [layout for master in deck.slide_masters for layout in master.slide_layouts]


def rect_of(shape: Any) -> Rect:
    return Rect(*((length or 0) / EMU for length in (shape.left, shape.top, shape.width, shape.height)))


def _area(shape: Any) -> float:
    return rect_of(shape).width * rect_of(shape).height


def _largest(holder: Any, kinds: tuple[PP_PLACEHOLDER, ...]) -> Any:
    shapes = [shape for shape in holder.placeholders if shape.placeholder_format.type in kinds and _area(shape) > 0]
    return max(shapes, key=_area, default=None)


def _suits(layout: Any, slide: Rect) -> tuple[bool, ...]:
    """Layouts are judged by what they hold, since their names and order are anyone's choice."""
    title, body = _largest(layout, TITLES), _largest(layout, _BODIES)
    others = [shape for shape in layout.placeholders if shape.placeholder_format.type not in (*TITLES, *FOOTERS)]
    roomy = body is not None and _area(body) > _ROOMY * slide.width * slide.height
    upright = body is None or not body.element.xpath(".//a:bodyPr[@vert and @vert!='horz']")
    return (
        title is not None and title.placeholder_format.type == PP_PLACEHOLDER.TITLE,
        title is not None and rect_of(title).top < slide.height / 4,
        upright and (roomy or not others),
        roomy,
        len(others) <= 1,
    )


def _top_of_footers(layout: Any, slide: Rect) -> float:
    tops = [rect_of(shape).top for shape in layout.placeholders if shape.placeholder_format.type in FOOTERS]
    return min((top for top in tops if top > 0.8 * slide.height), default=slide.height)


def _room_beside(title: Rect, layout: Any, slide: Rect) -> Rect:
    """For a layout with no large placeholder: under the title or else to its right, and above any footers."""
    bottom = min(0.93 * slide.height, _top_of_footers(layout, slide))
    left, top = min(title.left, 0.15 * slide.width), title.bottom + 0.01 * slide.height
    if title.bottom > slide.height / 2:
        left, top = title.right + 0.02 * slide.width, 0.08 * slide.height
    return Rect(left, top, min(max(title.right, 0.94 * slide.width), slide.width) - left, bottom - top)


def frame_of(deck: Deck) -> SlideFrame:
    slide = Rect(0, 0, (deck.slide_width or 720 * EMU) / EMU, (deck.slide_height or 540 * EMU) / EMU)
    layout = max(layouts_of(deck), key=lambda each: _suits(each, slide))
    heading, content = _largest(layout, TITLES), _largest(layout, _BODIES)
    usual = Rect(0.05 * slide.width, 0.05 * slide.height, 0.9 * slide.width, 0.15 * slide.height)
    title = usual if heading is None else rect_of(heading)
    body = Rect(0, 0, 0, 0) if content is None else rect_of(content)
    for place in (title, usual):  # the title moves only if it leaves no room where it is
        if min(body.width, body.height) <= 0 or body.width * body.height <= _ROOMY * slide.width * slide.height:
            title, body = place, _room_beside(place, layout, slide)
    body = body._replace(height=min(body.bottom, _top_of_footers(layout, slide)) - body.top)
    theme = Theme(layout)
    letterings = theme.lettering(heading, title=True), theme.lettering(content, title=False)
    return SlideFrame(layout, title, body, *letterings, theme, min(slide.height / 540, slide.width / 720))
