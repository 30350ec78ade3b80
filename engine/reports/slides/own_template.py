"""The template of a user who has none: 16:9, with the house style as its theme, so that new slides match."""

import io
from typing import Any

from lxml import etree
from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.oxml.shapes.picture import CT_Picture
from pptx.presentation import Presentation as Deck

from engine.figures.house import HouseStyle
from engine.figures.rect import Rect
from engine.reports.looks import PANEL
from engine.reports.slides.shapes import put
from engine.reports.slides.template import emptied
from engine.reports.slides.theme import EMU, found

USUAL_FONT = "Arial"  # which every system has, or matches in width
_WIDTH, _HEIGHT = 960, 540
_MARGIN = 44
_INNER = _WIDTH - 2 * _MARGIN
_KEPT = ("Title Slide", "Title and Content", "Title Only", "Blank")
_LOGO = (110, 32)
_COVER_BAND = f"""<p:sp {nsdecls("p", "a")}>
<p:nvSpPr><p:cNvPr id="100" name="Band"/><p:cNvSpPr/><p:nvPr userDrawn="1"/></p:nvSpPr>
<p:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="{16 * EMU}" cy="{_HEIGHT * EMU}"/></a:xfrm>
<a:prstGeom prst="rect"><a:avLst/></a:prstGeom><a:solidFill><a:schemeClr val="accent1"/></a:solidFill></p:spPr>
</p:sp>"""


def own_deck(house: HouseStyle) -> Deck:
    deck: Any = emptied(Presentation())
    deck.slide_width, deck.slide_height = _WIDTH * EMU, _HEIGHT * EMU
    found(deck.element, "p:sldSz")[0].attrib.pop("type", None)
    for layout in [each for each in deck.slide_layouts if each.name not in _KEPT]:
        deck.slide_layouts.remove(layout)
    _set_theme(deck.slide_master, house)
    _set_master(deck.slide_master, house)
    _set_cover(deck.slide_layouts[0])
    return deck


def _set_theme(master: Any, house: HouseStyle) -> None:
    part = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme = parse_xml(part.blob)
    palette = house.palette
    accents = {f"accent{number}": colour for number, colour in enumerate(palette.series[:6], 1)}
    for name, colour in {"dk1": palette.ink, "dk2": palette.muted, "lt2": PANEL, **accents}.items():
        slot = found(theme, f"//a:clrScheme/a:{name}")[0]
        slot.clear()
        etree.SubElement(slot, qn("a:srgbClr"), val=colour[1:].upper())
    for font in found(theme, "//a:fontScheme/*/a:latin"):
        font.set("typeface", house.font or USUAL_FONT)
    part.blob = etree.tostring(theme, xml_declaration=True, encoding="UTF-8", standalone=True)


def _set_master(master: Any, house: HouseStyle) -> None:
    title, body, date, footer, number = master.placeholders
    beside = 0.0
    if house.logo:
        width, height = house.logo_size(*_LOGO)
        beside = width + 20
        _, link = master.part.get_or_add_image_part(io.BytesIO(house.logo))
        place = (round(length * EMU) for length in (_WIDTH - _MARGIN - width, 26, width, height))
        master.element.cSld.spTree.append(CT_Picture.new_pic(100, "Logo", "Logo", link, *place))
    put(title, Rect(_MARGIN, 28, _INNER - beside, 66))
    put(body, Rect(_MARGIN, 102, _INNER, 410))
    put(date, Rect(_MARGIN, 514, 160, 18))
    put(footer, Rect(280, 514, 400, 18))
    put(number, Rect(_WIDTH - _MARGIN - 80, 514, 80, 18))
    for shape in master.placeholders:
        found(shape.element, ".//a:bodyPr")[0].attrib.update({"lIns": "0", "rIns": "0", "tIns": "0", "bIns": "0"})
    found(title.element, ".//a:bodyPr")[0].set("anchor", "t")
    found(master.element, "//p:titleStyle/a:lvl1pPr")[0].set("algn", "l")
    found(master.element, "//p:titleStyle//a:defRPr")[0].attrib.update({"sz": "2400", "b": "1"})
    for level, style in enumerate(found(master.element, "//p:bodyStyle//a:defRPr")):
        style.set("sz", str(max(2000 - 200 * level, 1400)))
    for style in found(master.element, "//p:sp//a:lstStyle//a:defRPr"):
        style.set("sz", "1000")


def _set_cover(layout: Any) -> None:
    title, subtitle, *_ = layout.placeholders
    put(title, Rect(_MARGIN, 140, _INNER, 150))
    put(subtitle, Rect(_MARGIN, 304, _INNER, 60))
    found(title.element, ".//a:bodyPr")[0].set("anchor", "b")
    level = etree.SubElement(found(title.element, ".//a:lstStyle")[0], qn("a:lvl1pPr"))
    etree.SubElement(level, qn("a:defRPr"), sz="4000")
    found(subtitle.element, ".//a:lvl1pPr")[0].set("algn", "l")
    colour = found(subtitle.element, ".//a:lvl1pPr//a:schemeClr")[0]
    colour.clear()
    colour.set("val", "tx2")
    layout.element.cSld.spTree.insert_element_before(parse_xml(_COVER_BAND), "p:extLst")
