"""What a layout's text looks like, which PowerPoint spreads over the layout, its master and their theme."""

from typing import Any, NamedTuple

from lxml import etree
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import namespaces
from pptx.slide import SlideLayout

EMU = 12_700  # a point, in PowerPoint's unit
_USUAL_INSETS = {"l": 91_440, "r": 91_440, "t": 45_720, "b": 45_720}
_NAMES = namespaces("a", "p")
_USUAL_SIZE = 2800  # hundredths of a point


def found(element: Any, path: str) -> list[Any]:
    """As `xpath`, whether or not python-pptx has a class for the element."""
    return list(etree.XPath(path, namespaces=_NAMES)(element))


class Lettering(NamedTuple):
    """`fill` is the element that gives its colour, if any does."""

    size: float
    bold: bool
    capitals: bool
    font: str
    fill: Any
    insets: tuple[float, float]  # the margins inside its box, across and down


class Theme:
    def __init__(self, layout: SlideLayout) -> None:
        self._layout = layout
        self._master = layout.slide_master
        self._theme = parse_xml(self._master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob)

    def colour(self, name: str) -> str:
        """As #rrggbb, or nothing if the theme gives it in another way."""
        maps = [*found(self._layout.element, "//a:overrideClrMapping"), *found(self._master.element, "p:clrMap")]
        name = maps[0].get(name, name) if maps else name
        slots = (slot for slot in found(self._theme, "//a:clrScheme[1]/*") if slot.tag.endswith(f"}}{name}"))
        return next(map(self.colour_of, slots), "")

    def colour_of(self, fill: Any) -> str:
        for name in found(fill, "a:schemeClr/@val") if fill.tag.endswith("solidFill") else ():
            return self.colour(name)
        codes = found(fill, "a:srgbClr/@val | a:sysClr/@lastClr")
        return f"#{bytes.fromhex(codes[0]).hex():0>6.6}" if codes else ""

    def lettering(self, placeholder: Any, *, title: bool) -> Lettering:
        """Of the first level of a layout's placeholder, or with None of the master's."""
        kind = "title" if title else "body"
        first = "a:lvl1pPr/a:defRPr"
        shapes = [] if placeholder is None else [placeholder.element]
        shapes += found(self._master.element, f"//p:sp[.//p:ph/@type='{kind}']")
        styles = [
            *(style for shape in shapes for style in found(shape, f".//a:lstStyle/{first}")),
            *found(self._master.element, f"p:txStyles/p:{kind}Style/{first}"),
        ]

        def inherited(path: str, usual: Any) -> Any:
            return next((value for style in styles for value in found(style, path)), usual)

        def inset(side: str) -> float:
            given = (int(length) for shape in shapes for length in found(shape, f".//a:bodyPr/@{side}Ins"))
            return next(given, _USUAL_INSETS[side]) / EMU

        font = str(inherited("a:latin/@typeface", "+mj-lt" if title else "+mn-lt"))
        if font.startswith("+"):
            scheme = "major" if font.startswith("+mj") else "minor"
            font = str(next(iter(found(self._theme, f"//a:{scheme}Font/a:latin/@typeface")), ""))
        return Lettering(
            size=int(inherited("@sz", _USUAL_SIZE)) / 100,
            bold=inherited("@b", "0") in ("1", "true"),
            capitals=inherited("@cap", "none") != "none",
            font=font,
            fill=inherited("a:solidFill", None),
            insets=(inset("l") + inset("r"), inset("t") + inset("b")),
        )
