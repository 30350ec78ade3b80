"""Formulas as people type them: names with spaces and in any letter case, and amounts such as £1,200, 35k or 20%."""

import re
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

from engine.formulas.functions import CONSTANTS
from engine.formulas.parser import quote_name
from engine.wording.amounts import LEADING_CURRENCY

# A small m is a million only after a currency's sign. Alone, it could be metres or minutes.
POWERS = {"%": -2, "k": 3, "K": 3, "thousand": 3, "m": 6, "M": 6, "million": 6, "bn": 9, "billion": 9}
_AS_WRITTEN = r"`(?P<quoted>(?:[^`]|``)+)`|\w+\[[^]]*\]"
_AS_IN_SPREADSHEETS = {"if": "where", "average": "mean", "ln": "log"} | {
    name: name
    for name in ("sum", "min", "max", "abs", "sqrt", "exp", "log10")  # their LOG is not ours
}
_CALL_OR_TIMES = re.compile(rf"{_AS_WRITTEN}|(?<!\w)(?P<called>\w+)\(|(?<=[\w)`%\]] )(?P<times>x)(?= [^-+*/^<>=×−÷,)])")
_AMOUNT = re.compile(
    rf"{_AS_WRITTEN}|(?<![\w.])(?P<currency>{LEADING_CURRENCY.pattern})?"
    r"(?P<digits>(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+)(?:\.\d*)?|\.\d+)"
    rf"(?: ?(?P<power>{'|'.join(POWERS)}))?(?![\w.])"
)
_TERM = re.compile(r"[^-+*/^×−÷(),<>=!]+")
_SPELLED_OPERATOR = re.compile(r" (?:x|and|or|not|to)(?= )")
_NEW_NAME = re.compile(r"[^\W\d_][\w ]*")


class Mention(NamedTuple):
    name: str
    start: int
    end: int


def _folded(text: str) -> str:
    """The window shows fixed_cost as Fixed cost, so either may be typed."""
    return text.lower().replace("_", " ")


def mentions(text: str, names: Collection[str]) -> Iterator[Mention]:
    """Where the text has one of the names. The longest wins, and then the one in the same letter case.

    A word that follows a number, as in "20% chance", is no name.
    """
    folded = _folded(text)
    present = {_folded(name): name for name in names if _folded(name) in folded and re.search(r"[^\W\d_]", name)}
    longest_first = sorted(present, key=len, reverse=True)
    choices = "|".join("[ _]".join(map(re.escape, name.split(" "))) for name in longest_first) or "(?!)"
    for found in re.finditer(rf"(?<!\w)(?<![\d%] )(?P<bare>{choices})(?![\w(\[])|{_AS_WRITTEN}", text, re.IGNORECASE):
        written = found["bare"] or (found["quoted"] or "").replace("``", "`")
        if name := written if written in names else present.get(_folded(written)):
            yield Mention(name, *found.span())


def strangers(text: str, names: Collection[str]) -> list[str]:
    """The words in a formula that stand where a name would, and are none of these."""
    masked = text
    for _, start, end in mentions(text, names):
        masked = masked[:start] + "_" * (end - start) + masked[end:]
    masked = _SPELLED_OPERATOR.sub(lambda found: "*" * len(found[0]), masked)
    found: dict[str, str] = {}
    for term in _TERM.finditer(masked):
        words = " ".join(text[term.start() : term.end()].split())
        called = masked[term.end() :].startswith("(")
        if term[0].strip(" _") and _NEW_NAME.fullmatch(words) and not called and words not in CONSTANTS:
            found.setdefault(_folded(words), words)
    return list(found.values())


def with_names(text: str, names: Collection[str], write: Callable[[str, str], str]) -> str:
    """`write` is given each name that the text has and how it was typed, and gives what is to stand there."""
    for name, start, end in reversed(list(mentions(text, names))):
        text = text[:start] + write(name, text[start:end]) + text[end:]
    return text


def _as_in_the_language(found: re.Match[str]) -> str:
    if name := _AS_IN_SPREADSHEETS.get((found["called"] or "").lower()):
        return f"{name}("
    return "*" if found["times"] else found[0]


def spelled_out(text: str, names: Collection[str]) -> str:
    """The same formula in the language proper."""
    text = with_names(text.strip().removeprefix("="), names, lambda name, _: quote_name(name, labelled=True))
    text = _CALL_OR_TIMES.sub(_as_in_the_language, text)
    # In max(1,200) the comma parts two values, unless the commas that do so have a space after them.
    commas_group = ", " in text or not re.search(r"\w\(", text)

    def number(found: re.Match[str]) -> str:
        digits, currency, power = found["digits"], found["currency"], found["power"]
        if not digits:
            return found[0]
        if power == "m" and not currency:
            return found[0]
        *before, last = digits.split(",")
        if commas_group or currency or ",0" in digits:
            before, last = [], digits.replace(",", "")
        return ",".join([*before, f"{Decimal(last).scaleb(POWERS[power]):f}" if power else last])

    return " ".join(_AMOUNT.sub(number, text).replace("÷", "/").splitlines()).strip()
