"""A report as a PDF file."""

from importlib.resources import files

import msgspec

from engine.figures.printing.fonts import families_for, taking_turns
from engine.figures.printing.typesetting import typeset
from engine.reports.blocks import Image, ReportContents


def written(report: ReportContents) -> bytes:
    pictures = {f"{at}.svg": block.data for at, block in enumerate(report.blocks) if isinstance(block, Image)}
    blocks = [
        msgspec.structs.replace(block, data=b"") if isinstance(block, Image) else block for block in report.blocks
    ]
    contents = msgspec.json.encode(msgspec.structs.replace(report, blocks=blocks))
    with taking_turns():
        fonts = msgspec.json.encode(families_for(contents.decode()))
    template = files("resources").joinpath("reports/report.typ").read_text("utf-8")
    return typeset(template, {"report.json": contents, "fonts.json": fonts, **pictures})
