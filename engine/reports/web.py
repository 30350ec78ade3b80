"""A report as one HTML file that needs nothing else, and blocks as rich text."""

from base64 import b64encode
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from engine.reports.blocks import Image, ReportBlock, ReportContents

_MEDIA = {"png": "image/png", "svg": "image/svg+xml"}


def _embedded(image: Image) -> str:
    return f"data:{_MEDIA[image.format]};base64,{b64encode(image.data).decode()}"


_TEMPLATES = Environment(loader=PackageLoader("resources", "reports"), autoescape=True, undefined=StrictUndefined)
_TEMPLATES.filters["embedded"] = _embedded


def rich_text(blocks: Sequence[ReportBlock]) -> str:
    return '<meta charset="utf-8">' + _TEMPLATES.get_template("blocks.html").render(blocks=blocks)


def written(report: ReportContents) -> bytes:
    page = _TEMPLATES.get_template("report.html")
    return page.render(title=report.title, maker=report.maker, blocks=report.blocks).encode()
