"""A report as one HTML file that needs nothing else, and blocks as rich text."""

import re
from base64 import b64encode
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from engine.reports import looks
from engine.reports.blocks import Image, ReportBlock, ReportContents

_MEDIA = {"png": "image/png", "svg": "image/svg+xml"}


def _embedded(image: Image) -> str:
    return f"data:{_MEDIA[image.format]};base64,{b64encode(image.data).decode()}"


_TEMPLATES = Environment(loader=PackageLoader("resources", "reports"), autoescape=True, undefined=StrictUndefined)
_TEMPLATES.filters["embedded"] = _embedded


def rich_text(blocks: Sequence[ReportBlock]) -> str:
    return '<meta charset="utf-8">' + _TEMPLATES.get_template("blocks.html").render(blocks=blocks)


def _css_string(text: str) -> Markup:
    """Every character but a plain letter is escaped, so that a font's name can be nothing else."""
    return Markup('"{}"').format(re.sub(r"[^A-Za-z ]", lambda found: f"\\{ord(found[0]):06x}", text))


def written(report: ReportContents) -> bytes:
    house = report.layout.house
    logo = f"data:{_MEDIA['png']};base64,{b64encode(house.logo).decode()}" if house.logo else ""
    page = _TEMPLATES.get_template("report.html")
    return page.render(report=report, measures=looks, font=_css_string(house.font), logo=logo).encode()
