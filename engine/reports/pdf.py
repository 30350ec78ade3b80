"""A report as a PDF file, or as pictures of its pages."""

from importlib.resources import files

import msgspec

from engine.figures.house import HouseStyle
from engine.figures.printing.fonts import families_for, taking_turns
from engine.figures.printing.typesetting import page_pictures, typeset, wrapped_png
from engine.reports import looks
from engine.reports.blocks import Image, ReportContents


def _template() -> str:
    return files("resources").joinpath("reports/report.typ").read_text("utf-8")


def _logo(house: HouseStyle) -> bytes:
    return wrapped_png(house.logo, *house.logo_size(*looks.LOGO_ROOM)) if house.logo else b""


def _sources(report: ReportContents) -> dict[str, bytes]:
    layout = report.layout
    house = layout.house
    pictures = {f"{at}.svg": block.data for at, block in enumerate(report.blocks) if isinstance(block, Image)}
    blocks = [
        msgspec.structs.replace(block, data=b"") if isinstance(block, Image) else block for block in report.blocks
    ]
    words = {"title": report.title, "header": report.header, "footer": report.footer, "blocks": blocks}
    contents = msgspec.json.encode(words)
    with taking_turns(house.font):
        fonts = families_for(contents.decode())
    design = {
        "fonts": fonts,
        "looks": layout.looks,
        "paper": [layout.width, layout.height],
        "margins": [layout.side_margin, looks.TOP_MARGIN, looks.BOTTOM_MARGIN],
        "spaces": [looks.PADDING, looks.CELL_PADDING, looks.INDENT, looks.KEY_GAP, looks.BLOCK_GAP],
        "colours": [looks.MUTED, looks.RULE, looks.PANEL],
        "logo": house.logo_size(*looks.LOGO_ROOM) if house.logo else None,
    }
    return {"report.json": contents, "design.json": msgspec.json.encode(design), "logo.svg": _logo(house), **pictures}


def written(report: ReportContents) -> bytes:
    return typeset(_template(), _sources(report))


def pages(report: ReportContents, dpi: float) -> list[bytes]:
    """Each as a PNG file."""
    return page_pictures(_template(), _sources(report), dpi)
