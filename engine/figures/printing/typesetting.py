"""Makes a PDF with Typst, which shapes any script in the system's fonts and tags the file for screen readers."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib


@cache
def _fonts() -> Any:
    import typst

    return typst.Fonts(font_paths=[str(Path(matplotlib.get_data_path(), "fonts", "ttf"))])


def typeset(template: str, files: Mapping[str, bytes], **inputs: str) -> bytes:
    """Users' text goes in `files` or `inputs`, where it is data, and never in the `template`."""
    import typst

    sources: Any = {"main.typ": template.encode(), **files}
    pdf: bytes = typst.compile(sources, font_paths=_fonts(), format="pdf", sys_inputs=inputs)
    return pdf
