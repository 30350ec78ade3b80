"""PowerPoint templates such as companies have, made here from a blank one."""

import io
import zipfile
from copy import deepcopy

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.util import Inches

SECRET = "Next year's layoffs"


def _place(shape, *inches):
    shape.left, shape.top, shape.width, shape.height = map(Inches, inches)


def _keep_only(deck, *names):
    for layout in [each for each in deck.slide_layouts if each.name not in names]:
        deck.slide_layouts.remove(layout)


def with_slides(deck):
    """4:3, with last month's slides still in it."""
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = slide.notes_slide.notes_text_frame.text = deck.core_properties.subject = SECRET


def dark(deck):
    """16:9 at Google's size, with capitals, a footer, and its layouts renamed and in another order."""
    deck.slide_width, deck.slide_height = Inches(10), Inches(5.625)
    master = deck.slide_master
    master.background.fill.solid()
    master.background.fill.fore_color.rgb = RGBColor(16, 32, 64)
    master.element.xpath("p:clrMap")[0].attrib.update({"tx1": "lt1", "bg1": "dk1"})
    master.element.xpath("//p:titleStyle//a:defRPr")[0].set("cap", "all")
    places = [(0.4, 0.2, 9.2, 0.9), (0.4, 1.15, 9.2, 4), (0.4, 5.25, 2, 0.3), (3, 5.25, 4, 0.3), (8, 5.25, 1.6, 0.3)]
    for shape, place in zip(master.placeholders, places, strict=True):
        _place(shape, *place)
    _keep_only(deck, "Title and Content", "Blank", "Title Only")
    deck.slide_layouts[0].placeholders.get(11).text = "Confidential"
    listed = master.element.xpath("p:sldLayoutIdLst")[0]
    listed.append(listed[0])
    for number, layout in enumerate(deck.slide_layouts):
        layout.name = f"Folie {number}"


def untitled(deck):
    _keep_only(deck, "Blank")


def columns_only(deck):
    _keep_only(deck, "Title Slide", "Comparison")


def title_at_the_side(deck):
    deck.slide_width = Inches(13.333)
    _keep_only(deck, "Title Only")
    _place(deck.slide_layouts[0].placeholders[0], 0.4, 0.6, 3, 6)


def cover_only(deck):
    _keep_only(deck, "Title Slide")


def from_libreoffice(deck):
    """White text that only the master's samples tell of, a prompt for a footer, and a body that runs over it."""
    master = deck.slide_master
    master.element.remove(master.element.xpath("p:txStyles")[0])
    title, body, *_ = master.placeholders
    for shape in (title, body):
        shape.text_frame.paragraphs[0].runs[0].font.color.rgb = RGBColor(255, 255, 254)
    _place(body, 0.5, 1.75, 9, 5.6)
    _keep_only(deck, "Title and Content")
    deck.slide_layouts[0].placeholders.get(11).text = "Footer"


def two_masters(deck):
    """The first is for the cover. The second, which the other slides use, has a footer."""
    first = deck.slide_master.part
    _keep_only(deck, "Title and Content")
    layout = deck.slide_layouts[0].part
    second, other = (
        type(part)(
            PackURI(part.partname.replace(".xml", "0.xml")), part.content_type, part.package, parse_xml(part.blob)
        )
        for part in (first, layout)
    )
    second.relate_to(first.part_related_by(RELATIONSHIP_TYPE.THEME), RELATIONSHIP_TYPE.THEME)
    link = second.relate_to(other, RELATIONSHIP_TYPE.SLIDE_LAYOUT)
    second.slide_master.element.xpath("//p:sldLayoutId")[0].set(qn("r:id"), link)
    other.relate_to(second, RELATIONSHIP_TYPE.SLIDE_MASTER)
    other.slide_layout.placeholders.get(11).text = "For content"
    listed = deck.element.xpath("//p:sldMasterId")[0]
    listed.addnext(deepcopy(listed))
    listed.getnext().set(qn("r:id"), deck.part.relate_to(second, RELATIONSHIP_TYPE.SLIDE_MASTER))
    for part in (layout, other):
        deck.slides.add_slide(part.slide_layout)


def no_layouts(deck):
    _keep_only(deck)


USABLE = (with_slides, dark, untitled, columns_only, title_at_the_side, cover_only, from_libreoffice)


def repacked(data, change):
    """`change` is given each member's name and bytes, and returns new bytes or None."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as given, zipfile.ZipFile(file, "w") as written:
        for name in given.namelist():
            if (contents := change(name, given.read(name))) is not None:
                written.writestr(name, contents)
    return file.getvalue()


def template(path, shape):
    deck, file = Presentation(), io.BytesIO()
    shape(deck)
    deck.save(file)
    kind = b"template.main" if path.suffix == ".potx" else b"presentation.main"
    path.write_bytes(repacked(file.getvalue(), lambda _, data: data.replace(b"presentation.main", kind)))
    return path
