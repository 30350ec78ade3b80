"""Reads exported files back with libraries that had no part in writing their text."""

import io
import re
from itertools import combinations
from xml.etree import ElementTree
from zipfile import ZipFile

from bs4 import BeautifulSoup
from pypdf import PdfReader

from engine.figures.printing.page import lay_out


def squeezed(text):
    """Without the white space, which depends on where lines happen to break."""
    return re.sub(r"[\s\u200b]", "", text)


def text_of(data, ending):
    if ending == "pdf":
        body = []
        for page in PdfReader(io.BytesIO(data)).pages:
            body.append(re.sub(r"\n[^\n]* \d+ / \d+$", "", page.extract_text()))  # less the footer
        return squeezed("".join(body))
    if ending == "html":
        return squeezed(BeautifulSoup(data, "html.parser").body.get_text())
    xml = ZipFile(io.BytesIO(data)).read("word/document.xml") if ending == "docx" else data
    return squeezed(
        "".join(node.text or "" for node in ElementTree.fromstring(xml).iter() if node.tag.endswith(("}t", "}text")))
    )


def tidy_layout(plate, style):
    """The layout, once it is shown that all its text is on the page and none touches other text."""
    layout = lay_out(plate, style)
    boxes = [(word.box, word.text) for word in layout.words]
    for box, text in boxes:
        assert box.left >= 0 and box.top >= 0 and box.right <= layout.width and box.bottom <= layout.height, text
    for (one, first), (other, second) in combinations(boxes, 2):
        apart = one.right <= other.left or other.right <= one.left or one.bottom <= other.top or other.bottom <= one.top
        assert apart, (first, second, style.size.label)
    return layout


def tidy_slide(deck, slide):
    """Its text, once it is shown that every shape is on the slide, none covers another, and none is an empty prompt."""
    boxes = [(each.left, each.top, each.left + each.width, each.top + each.height, each.name) for each in slide.shapes]
    for left, top, right, bottom, name in boxes:
        assert left >= 0 and top >= 0 and right <= deck.slide_width and bottom <= deck.slide_height, name
    for one, other in combinations(boxes, 2):
        overlaps = [min(one[at + 2], other[at + 2]) - max(one[at], other[at]) for at in (0, 1)]
        assert min(overlaps) <= 2, (one[-1], other[-1])
    assert all(shape.text for shape in slide.placeholders)
    return "\n".join(shape.text for shape in slide.shapes if shape.has_text_frame)
