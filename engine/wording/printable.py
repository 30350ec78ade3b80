"""Text that any document can hold."""

import re

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With spaces for the control codes that cells sometimes carry, which SVG and Word files must not."""
    return _UNPRINTABLE.sub(" ", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
