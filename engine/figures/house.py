"""A house style: the colours, font and logo of whatever leaves the window."""

import re
import struct
from dataclasses import dataclass, field, replace

from engine.errors import InputError
from engine.figures.marks import MarkRole
from engine.figures.palette import LIGHT, Palette

MOST_COLOURS = len(LIGHT.series)


def checked_colour(text: str) -> str:
    """As #rrggbb."""
    digits = text.strip().removeprefix("#").lower()
    if not re.fullmatch("[0-9a-f]{3}|[0-9a-f]{6}", digits):
        raise InputError(f'"{text[:40]}" is not a colour. Write one like #1f6dd0.')
    return "#" + (digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))


@dataclass(frozen=True)
class HouseStyle:
    """Whatever is empty stays as Priorwise has it.

    `colours` are those of the groups in a figure, in order, as #rrggbb. The first is also that of the result and of
    headings, and the second that of the data. `logo` is a PNG file. `template` is the path of a PowerPoint file.
    """

    colours: tuple[str, ...] = ()
    font: str = ""
    logo: bytes = field(default=b"", repr=False)
    template: str = ""

    @property
    def palette(self) -> Palette:
        if not self.colours:
            return LIGHT
        series = LIGHT.series_after(self.colours)
        roles = {**LIGHT.roles, MarkRole.POSTERIOR: series[0], MarkRole.DATA: series[1], MarkRole.LIKELIHOOD: series[1]}
        return replace(LIGHT, roles=roles, series=series)

    @property
    def accent(self) -> str:
        """The first colour, darkened if need be to read as text on white."""
        return LIGHT.legible(self.palette.roles[MarkRole.POSTERIOR])

    def logo_size(self, widest: float, tallest: float) -> tuple[float, float]:
        """The largest width and height that keep its shape."""
        width, height = struct.unpack(">II", self.logo[16:24])  # in the header of a PNG file
        scale = min(widest / width, tallest / height)
        return width * scale, height * scale


NO_HOUSE_STYLE = HouseStyle()
