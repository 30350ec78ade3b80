"""A plate as the bytes of a PNG, SVG or PDF file."""

import io
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure as Canvas
from matplotlib.image import BboxImage
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox
from PIL import Image

from engine import VERSION
from engine.figures.palette import BACKING_OPACITY
from engine.figures.printing.artists import Painter
from engine.figures.printing.fonts import font_for, fontless, taking_turns
from engine.figures.printing.lettering import PageLayout, PlacedText, Plot
from engine.figures.printing.page import POINTS_AN_INCH, lay_out
from engine.figures.printing.plate import Plate, Style
from engine.figures.printing.typesetting import typeset
from engine.figures.rect import Rect
from engine.wording.printable import one_line

_SETTINGS = {
    "text.parse_math": False,  # a $ in a label is money
    "text.hinting": "no_hinting",  # so that text is as wide as it was measured, at any resolution
    "svg.fonttype": "none",  # real text rather than outlines
    "svg.hashsalt": "priorwise",  # the same figure gives the same file
}
_BASELINE = 0.36  # ems below the middle of a line
_FIGURE_PAGE = """
#set document(title: sys.inputs.title)
#set page(width: auto, height: auto, margin: 0pt, fill: none)
#image("figure.svg", alt: sys.inputs.title)
"""


class Picture(NamedTuple):
    data: bytes
    width: float  # inches
    height: float
    fontless: str  # the characters that show as boxes


def render(plate: Plate, style: Style, kind: str) -> Picture:
    """`kind` is one of `FORMATS`. This may be called on any thread."""
    return render_with_layout(plate, style, kind)[0]


def render_with_layout(plate: Plate, style: Style, kind: str) -> tuple[Picture, PageLayout]:
    description = one_line(plate.description)
    if kind == "pdf":  # matplotlib's own would embed many system fonts as Type 3, which journals refuse
        drawn, layout = render_with_layout(plate, style, "svg")
        return drawn._replace(data=typeset(_FIGURE_PAGE, {"figure.svg": drawn.data}, title=description)), layout
    maker = f"Priorwise {VERSION}"
    options: dict[str, Any] = {"metadata": {"Title": description, "Creator": maker, "Date": None}}
    if kind == "png":  # packing it tighter would be half the time of a copy, to save a tenth of the bytes
        options = {"metadata": {"Title": description, "Software": maker}, "pil_kwargs": {"compress_level": 3}}
    file = io.BytesIO()
    with taking_turns(style.house.font), matplotlib.style.context(["default", _SETTINGS]):
        layout = lay_out(plate, style)
        canvas = _drawn(layout, style)
        canvas.savefig(file, format=kind, dpi=style.dpi, transparent=style.transparent, **options)
        boxes = fontless("".join(word.text for word in layout.words))
    return Picture(file.getvalue(), layout.width / POINTS_AN_INCH, layout.height / POINTS_AN_INCH, boxes), layout


def _drawn(layout: PageLayout, style: Style) -> Canvas:
    palette = style.palette
    canvas = Canvas((layout.width / POINTS_AN_INCH, layout.height / POINTS_AN_INCH), facecolor=palette.paper)
    page = Affine2D().scale(1 / layout.width, -1 / layout.height).translate(0, 1) + canvas.transFigure
    rules = [(rule[:2], rule[2:]) for rule in layout.rules]
    canvas.add_artist(
        LineCollection(rules, colors=palette.line, linewidths=layout.width / 800 + 0.2, transform=page, zorder=0)
    )
    for plot in layout.plots:
        painter = Painter(plot, palette, page)
        clip = _clip(plot)
        for artist in filter(None, map(painter.artist, plot.panel.marks)):
            artist.set(zorder=1, clip_box=TransformedBbox(clip, page))
            canvas.add_artist(artist)
    for start, end, colour in layout.leaders:
        canvas.add_artist(LineCollection([(start, end)], colors=colour, linewidths=0.5, transform=page, zorder=1))
    for word in layout.words:
        if word.backed:
            left, top, width, height = word.box
            veil = Rectangle((left, top), width, height, color=palette.paper, linewidth=0, transform=page)
            veil.set_alpha(BACKING_OPACITY)
            canvas.add_artist(veil)
        canvas.add_artist(_text(word, page))
    if layout.logo:
        canvas.add_artist(_logo(style, layout.logo, page))
    return canvas


def _clip(plot: Plot) -> Bbox:
    """Where only a part of an axis is in view, the rest must not run into the words beside its scale."""
    area = plot.area
    axis = plot.panel.x
    left, right = area.left, area.right
    if axis.whole is not None and axis.low < axis.high:
        left, right = max(left, plot.x(axis.first_tick)), min(right, plot.x(axis.last_tick))
    return Bbox.from_extents(left, area.top, right, area.bottom + plot.panel.overhang * plot.pixel)


def _logo(style: Style, place: Rect, page: Transform) -> BboxImage:
    picture = Image.open(io.BytesIO(style.house.logo)).convert("LA" if style.grey else "RGBA").convert("RGBA")
    logo = BboxImage(TransformedBbox(Bbox.from_extents(place.left, place.top, place.right, place.bottom), page))
    logo.set_data(np.asarray(picture))
    return logo


def _text(word: PlacedText, page: Transform) -> Text:
    drop = word.face.size * _BASELINE
    return Text(
        word.x + drop * word.upright,
        word.y + drop * (not word.upright),
        word.text,
        color=word.colour,
        fontproperties=font_for(word.text, *word.face),
        horizontalalignment=("left", "center", "right")[round(word.align * 2)],
        verticalalignment="baseline",
        rotation=90 * word.upright,
        rotation_mode="anchor",
        transform=page,
        zorder=2,
    )
