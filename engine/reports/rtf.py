"""Blocks as Rich Text Format, which holds its pictures itself. Word and Outlook take it from the clipboard."""

import struct
from collections.abc import Sequence
from itertools import accumulate

from engine.figures.house import HouseStyle
from engine.reports import looks
from engine.reports.blocks import Image, KeyFigures, Paragraph, ReportBlock, TableBlock
from engine.reports.columns import column_widths
from engine.wording.printable import one_line

_TWIPS = 1440  # an inch
_WIDTH = round(6.3 * _TWIPS)
_COLOURS = (looks.MUTED, looks.WARNING, looks.PANEL, looks.RULE)
_MUTED, _WARNING, _TILE, _LINE, _ACCENT = range(1, 6)  # places in the table of colours
_SMALL = rf"\fs18\cf{_MUTED}"  # sizes are in half points
_LOOKS = {"lead": r"\b\fs28", "muted": _SMALL}


def _text(text: str) -> str:
    """Anything but plain ASCII goes as signed 16-bit units, so that no text can be a command."""
    units = struct.iter_unpack("<h", one_line(text).encode("utf-16-le"))
    return "".join(chr(unit) if 32 <= unit < 127 and chr(unit) not in "\\{}" else rf"\u{unit}\'3f" for (unit,) in units)


def _paragraph(content: str, look: str = "", layout: str = "") -> str:
    return rf"\pard\plain\f0\fs21\sa120{layout} {{{look}{' ' if look else ''}{content}}}\par"


def _row(cells: Sequence[str], shares: Sequence[float], borders: str, heading: bool = False) -> str:
    edges = "".join(rf"{borders}\cellx{round(_WIDTH * edge / sum(shares))}" for edge in accumulate(shares))
    contents = "".join(rf"\pard\plain\intbl\f0\fs20\sb40\sa40{cell}\cell" for cell in cells)
    repeated = r"\trhdr" if heading else ""
    return rf"\trowd\trgaph100{repeated}{edges}{contents}\row"


def _key_figures(block: KeyFigures) -> str:
    cells = [
        rf"{{{_SMALL} {_text(label)}}}\line{{\b\fs24\cf{_ACCENT} {_text(value)}}}\line{{{_SMALL} {_text(span)}}}"
        for label, value, span in zip(block.labels, block.values, block.ranges, strict=True)
    ]
    return _row(cells, [1] * len(cells), rf"\clcbpat{_TILE}") + _paragraph("", r"\fs4", r"\sa0")


def _table(block: TableBlock) -> str:
    def cells(texts: Sequence[str], look: str) -> list[str]:
        sides = (r"\qr" if numeric else r"\ql" for numeric in block.numeric)
        return [f"{side}{{{look} {_text(text)}}}" for side, text in zip(sides, texts, strict=True)]

    rule = rf"\clbrdrb\brdrs\brdrw10\brdrcf{_LINE}"
    widths = column_widths(block, 10)
    rows = [
        _row(cells(block.headings, r"\b"), widths, rule, heading=True),
        *(_row(cells(row, r"\b0"), widths, rule) for row in block.rows),
    ]
    return "\n".join([_paragraph(_text(block.caption), _SMALL), *rows, _paragraph("", r"\fs4", r"\sa0")])


def _picture(image: Image) -> str:
    across, down = struct.unpack(">II", image.data[16:24])  # pixels, from the header of a PNG file
    alt = rf"{{\*\picprop{{\sp{{\sn wzDescription}}{{\sv {_text(image.alt)}}}}}}}"
    size = rf"\picw{across}\pich{down}\picwgoal{round(image.width * _TWIPS)}\pichgoal{round(image.height * _TWIPS)}"
    digits = image.data.hex("\n", -64)
    picture = f"{{\\pict{alt}\\pngblip{size}\n{digits}}}"
    return _paragraph(picture, layout=r"\keepn") + _paragraph(_text(image.caption), _SMALL)


def _block(block: ReportBlock) -> str:
    match block:
        case Paragraph(look="warning"):
            return _paragraph(rf"{{\b {_text(block.label)}}} {_text(block.text)}", layout=rf"\cbpat{_WARNING}")
        case Paragraph():
            return _paragraph(_text(block.text), _LOOKS.get(block.look, ""))
        case KeyFigures():
            return _key_figures(block)
        case TableBlock():
            return _table(block)
        case Image():
            return _picture(block)
    return ""


def rich_text_format(blocks: Sequence[ReportBlock], house: HouseStyle) -> bytes:
    channels = (bytes.fromhex(colour[1:]) for colour in (*_COLOURS, house.accent))
    colours = "".join(rf"\red{red}\green{green}\blue{blue};" for red, green, blue in channels)
    font = _text(house.font.replace(";", "")) or "Arial"
    head = rf"\rtf1\ansi\ansicpg1252\uc1\deff0{{\fonttbl{{\f0\fswiss {font};}}}}{{\colortbl;{colours}}}"
    return "\n".join(["{" + head, *map(_block, blocks), "}"]).encode("ascii")
