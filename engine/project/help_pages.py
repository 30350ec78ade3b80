"""The help that ships with Priorwise: the basics, a page for each analysis, and the model language."""

from itertools import chain
from pathlib import Path

import resources
from engine.project.examples import question_order

BASICS = "basics"
LANGUAGE = "language"
_FOLDER = Path(resources.__file__).parent / "help"


def help_page(name: str) -> str:
    """As Markdown, whose first line is the title."""
    return (_FOLDER / f"{name}.md").read_text(encoding="utf-8")


def help_titles() -> dict[str, str]:
    """By the name of the page, in the order of the gallery."""
    names = chain([BASICS], *question_order(), [LANGUAGE])
    return {name: help_page(name).partition("\n")[0].removeprefix("# ") for name in names}
