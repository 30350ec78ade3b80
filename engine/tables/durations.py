"""Lengths of time, as seconds."""

import re

_AMOUNT = r"[0-9]{1,9}(?:[.,][0-9]{1,9})?"
_CLOCK = re.compile(r"(?:([0-9]{1,9})(?: days?,? |\.))?([0-9]{1,9}):([0-5][0-9]):([0-5][0-9](?:[.,][0-9]{1,9})?)")
_TWO_PARTS = re.compile(r"([0-9]{1,9}):([0-5][0-9](?:[.,][0-9]{1,9})?)")
_UNITS = re.compile(
    rf"(?:p(?=t|[0-9]+d))?(?:({_AMOUNT}) ?d(?:ays?)?,? ?)?t?(?:({_AMOUNT}) ?h(?:ours?|rs?)?,? ?)?"
    rf"(?:({_AMOUNT}) ?m(?:in(?:ute)?s?)?,? ?)?(?:({_AMOUNT}) ?s(?:ec(?:ond)?s?)?)?"
)
_SECONDS = (86_400, 3600, 60, 1)


def seconds(cell: str, *, among_durations: bool = False) -> float | None:
    """The length of `1:23:45`, `4:05.3`, `1h 23m` or `PT5M`.

    Only among other durations is `45:10` minutes and seconds, and `5 m` minutes.
    """
    text = cell.lower().removeprefix("-")
    if found := _CLOCK.fullmatch(text):
        clear = "." not in text.partition(":")[0] or int(found[2]) < 24
    elif found := _TWO_PARTS.fullmatch(text):
        clear = among_durations or not found[2].isdigit()
    elif found := _UNITS.fullmatch(text):
        needed = 1 if among_durations or text.startswith("p") else 2
        clear = sum(map(bool, found.groups())) >= needed
    if not found or not clear:
        return None
    parts = [float(part.replace(",", ".")) for part in found.groups("0")]
    length = sum(part * size for part, size in zip(parts, _SECONDS[-len(parts) :], strict=True))
    return -length if cell.startswith("-") else length


def has_two_parts(cell: str) -> bool:
    """As `12:30` has, which may be hours and minutes or minutes and seconds."""
    return bool(_TWO_PARTS.fullmatch(cell))


def are_durations(cells: list[str]) -> bool:
    """Judged on the first few, since a column of anything else must not cost a look at every cell."""
    loose = [seconds(cell, among_durations=True) is not None for cell in cells[:20]]
    return 2 * sum(loose) > len(loose) and any(seconds(cell) is not None for cell in cells)
