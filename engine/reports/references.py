"""The works that a paper cites, from resources/reports/references.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files


@cache
def _works() -> dict[str, dict[str, str]]:
    return tomllib.loads(files("resources").joinpath("reports/references.toml").read_text("utf-8"))


class Citations:
    """Notes what is cited, so that the list has those works and no others."""

    def __init__(self) -> None:
        self._cited: set[str] = set()

    def cite(self, key: str) -> str:
        """Such as " (Kish, 1965)"."""
        self._cited.add(key)
        return f" ({_works()[key]['cited']})"

    def filled_in(self, text: str) -> str:
        """With a citation for each key in braces. It is for our own text, never a user's."""
        return re.sub(r" \{(\w+)\}", lambda found: self.cite(found[1]), text)

    def references(self) -> list[str]:
        return sorted(_works()[key]["entry"] for key in self._cited)
