"""Opens the user's own PowerPoint file as an empty deck, with its masters and layouts and none of its contents."""

import io
import zipfile
import zlib
from copy import deepcopy
from pathlib import Path
from statistics import mode
from typing import Any

from lxml import etree
from pptx import Presentation
from pptx.exc import PythonPptxError
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.oxml.ns import qn
from pptx.presentation import Presentation as Deck

from engine.errors import InputError
from engine.reports.slides.frame import frame_of
from engine.reports.slides.theme import found

_LARGEST = 300_000_000  # bytes, once unpacked
_TYPES = "[Content_Types].xml"
_OTHER_DECKS = (CONTENT_TYPE.PML_TEMPLATE_MAIN, CONTENT_TYPE.PML_SLIDESHOW_MAIN)
_COMPOUND_FILE = bytes.fromhex("d0cf11e0")  # how .ppt files start, and those with a password
_ADVICE = "Save it from PowerPoint as a .potx or .pptx file, or choose another under Export › House style."
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, etree.LxmlError, PythonPptxError),
    *(LookupError, ValueError, TypeError, AttributeError),  # how python-pptx meets a part that is missing or wrong
)


def opened(name: str) -> Deck:
    path = Path(name)
    try:
        deck = Presentation(_as_presentation(path))
        _put_usual_master_first(deck)
        emptied(deck)
        for master in deck.slide_masters:
            _style_from_samples(master)
        frame_of(deck)
    except OSError as error:
        raise InputError(
            f'Cannot open the template "{path}": {error.strerror}. Put it back, or choose another under '
            "Export › House style."
        ) from error
    except _DAMAGE as error:
        raise _unusable(path, "is damaged, or is not a PowerPoint file") from error
    return deck


def _unusable(path: Path, reason: str) -> InputError:
    return InputError(f'The template "{path.name}" {reason}. {_ADVICE}')


def _as_presentation(path: Path) -> io.BytesIO:
    """A .potx file differs from a .pptx only in the declared type of its main part."""
    copy = io.BytesIO()
    with path.open("rb") as file:
        if file.read(len(_COMPOUND_FILE)) == _COMPOUND_FILE:
            raise _unusable(path, "has a password, or is in the old .ppt format")
        with zipfile.ZipFile(file) as given, zipfile.ZipFile(copy, "w") as written:
            if sum(member.file_size for member in given.infolist()) > _LARGEST:
                raise _unusable(path, f"holds over {_LARGEST // 10**6} MB, and needs its slides deleted")
            types = given.read(_TYPES)
            if b"macroEnabled.main" in types:
                raise _unusable(path, "has macros")
            for other in _OTHER_DECKS:
                types = types.replace(other.encode(), CONTENT_TYPE.PML_PRESENTATION_MAIN.encode())
            for member in dict.fromkeys(given.namelist()):
                written.writestr(member, types if member == _TYPES else given.read(member))
    return copy


def _put_usual_master_first(deck: Deck) -> None:
    """The first is often only for covers. The slides after the cover show which is for content."""
    used = [slide.slide_layout.slide_master.part for slide in list(deck.slides)[1:]]
    for listed in found(deck.element, "p:sldMasterIdLst/p:sldMasterId") if used else ():
        if deck.part.related_part(listed.get(qn("r:id"))) is mode(used):
            listed.getparent().insert(0, listed)


def _style_from_samples(master: Any) -> None:
    """LibreOffice gives a master's colours and fonts only to its sample text, from which no slide inherits them."""
    if found(master.element, "p:txStyles"):
        return
    for text in found(master.element, "//p:sp[.//p:ph]/p:txBody[not(a:lstStyle/*)][a:p/a:r/a:rPr]"):
        for empty in found(text, "a:lstStyle"):
            text.remove(empty)
        styles = etree.Element(qn("a:lstStyle"))
        look = deepcopy(found(text, "a:p/a:r/a:rPr")[0])
        look.tag = qn("a:defRPr")
        etree.SubElement(styles, qn("a:lvl1pPr")).append(look)
        text.insert(1, styles)


def emptied(deck: Deck) -> Deck:
    """Its slides may be confidential, so they go, with the sections, shows, authors and thumbnail that tell of them."""
    lists = "p:sldIdLst/* | p:custShowLst | p:modifyVerifier | p:extLst/p:ext[*[local-name()='sectionLst']]"
    for element in deck.element.xpath(lists):
        element.getparent().remove(element)
    unwanted = ("/slide", "/viewProps", "/presProps", "/commentAuthors", "/authors", "/changesInfo", "/revisionInfo")
    for key, link in list(deck.part.rels.items()):
        if link.reltype.endswith(unwanted):
            deck.part.rels.pop(key)
    package = deck.part.package
    about = (RELATIONSHIP_TYPE.THUMBNAIL, RELATIONSHIP_TYPE.CORE_PROPERTIES, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES)
    for key, link in list(package._rels.items()):
        if link.reltype in about:
            package.drop_rel(key)
    for master in deck.slide_masters:
        for holder in (master, *master.slide_layouts):
            for key, link in list(holder.part.rels.items()):
                if link.reltype == RELATIONSHIP_TYPE.SLIDE:  # a button that jumps to one would keep it in the file
                    for jump in holder.element.xpath(f"//*[@r:id='{key}']"):
                        jump.getparent().remove(jump)
                    holder.part.rels.pop(key)
    return deck
