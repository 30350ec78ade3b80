"""Text that any document can hold."""

import re

from engine.wording.nouns import listed

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With spaces for the control codes that cells sometimes carry, which SVG and Word files must not."""
    return _UNPRINTABLE.sub(" ", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def font_remarks(fontless: str) -> list[str]:
    """One remark on the characters that no installed font has, if there are any."""
    if not fontless:
        return []
    return [
        f"This computer has no font for {listed(list(dict.fromkeys(fontless)))}, so boxes show instead. "
        "Install one and start Priorwise again. On Linux, fonts-noto-cjk has Chinese, Japanese and Korean."
    ]
