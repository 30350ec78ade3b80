"""Makes a PDF with Typst, which shapes any script in the system's fonts and tags the file for screen readers."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib


@cache
def _fonts() -> Any:
    import typst

    return typst.Fonts(font_paths=[str(Path(matplotlib.get_data_path(), "fonts", "ttf"))])


def _compiled(template: str, files: Mapping[str, bytes], **options: Any) -> Any:
    import typst

    sources: Any = {"main.typ": template.encode(), **files}
    return typst.compile(sources, font_paths=_fonts(), **options)


def typeset(template: str, files: Mapping[str, bytes], **inputs: str) -> bytes:
    """Users' text goes in `files` or `inputs`, where it is data, and never in the `template`."""
    return bytes(_compiled(template, files, format="pdf", sys_inputs=inputs))


def page_pictures(template: str, files: Mapping[str, bytes], dpi: float) -> list[bytes]:
    """The pages that `typeset` would make, each as a PNG file."""
    pictures = _compiled(template, files, format="png", ppi=dpi)
    return pictures if isinstance(pictures, list) else [pictures]


def wrapped_png(png: bytes, width: float, height: float) -> bytes:
    """Inside an SVG file, since Typst takes only text from memory."""
    size = f'width="{width}" height="{height}"'
    picture = f'<image {size} href="data:image/png;base64,{b64encode(png).decode()}"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{picture}</svg>'.encode()
