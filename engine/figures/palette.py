"""The one set of colours and line styles, for screen and print."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from engine.figures.marks import Mark, MarkRole

Dashes = tuple[float, ...]  # lengths of dash and gap, in line widths; empty for a solid line

BAND_OPACITY = 0.18
BAR_OPACITY = 0.7
_ALIKE = 0.35  # the distance between two colours, where black to red is 1
_LEAST_CONTRAST = 3.0
_TEXT_CONTRAST = 4.5
BACKING_OPACITY = 0.88  # of the paper behind a label that a line crosses

# Roles differ in line style as well as colour, so that they can be told apart in greyscale.
_DASHES: dict[MarkRole, Dashes] = {MarkRole.PRIOR: (4, 2), MarkRole.LIKELIHOOD: (7, 2, 1, 2), MarkRole.GUIDE: (1.5, 2)}
_SERIES_DASHES: tuple[Dashes, ...] = ((), (5, 2), (1.5, 1.5), (7, 2, 1, 2), (10, 3))
_WIDTHS = {MarkRole.POSTERIOR: 2.6, MarkRole.GUIDE: 1.5, MarkRole.FAINT: 1.2}


@dataclass(frozen=True)
class Palette:
    paper: str
    ink: str
    muted: str
    line: str
    roles: dict[MarkRole, str]
    series: tuple[str, ...]
    grey: bool = False

    def colour(self, mark: Mark) -> str:
        if mark.colour and not self.grey:
            return mark.colour
        return self.series[mark.series % len(self.series)] if mark.role is MarkRole.SERIES else self.roles[mark.role]

    def series_after(self, colours: Sequence[str]) -> tuple[str, ...]:
        """These colours, and then its own, of which those that could be mistaken for one of them come last."""

        def alike(own: str) -> bool:
            return any(math.dist(_channels(own), _channels(colour)) < _ALIKE for colour in colours)

        return (*colours, *sorted(self.series, key=alike))[: len(self.series)]

    def legible(self, colour: str) -> str:
        """The colour, with as much ink mixed in as it needs to read as text on the paper."""
        return _inked(colour, self.ink, self.paper, _LEAST_CONTRAST)

    def lettering(self, mark: Mark) -> str:
        """The colour of a mark's words. Small text needs more contrast than a line does."""
        return _inked(self.colour(mark), self.ink, self.paper, _TEXT_CONTRAST)

    def tint(self, role: MarkRole, share: float) -> str:
        """The role's colour, thinned with the paper's."""
        return _mixed(self.paper, self.roles[role], share)

    def ink_on(self, mark: Mark, shade: float) -> str:
        """The colour of text that reads best on a cell with `shade` of the mark's colour."""
        paper, full = _channels(self.paper), _channels(self.colour(mark))
        ground = _lightness([start + shade * (end - start) for start, end in zip(paper, full, strict=True)])

        def contrast(text: str) -> float:
            ratio = _lightness(_channels(text)) / ground
            return max(ratio, 1 / ratio)

        best = max(self.ink, self.paper, key=contrast)
        return best if contrast(best) >= _TEXT_CONTRAST else max("#000000", "#ffffff", key=contrast)


@lru_cache(maxsize=128)
def _inked(colour: str, ink: str, paper: str, contrast: float) -> str:
    shades = (_mixed(colour, ink, step / 20) for step in range(20))
    return next((shade for shade in shades if contrast_of(shade, paper) >= contrast), ink)


def contrast_of(one: str, other: str) -> float:
    """From 1 to 21."""
    ratio = _lightness(_channels(one)) / _lightness(_channels(other))
    return max(ratio, 1 / ratio)


@lru_cache(maxsize=128)
def _mixed(first: str, second: str, share: float) -> str:
    pairs = zip(_channels(first), _channels(second), strict=True)
    return "#" + bytes(round(255 * (start + share * (end - start))) for start, end in pairs).hex()


def _channels(colour: str) -> list[float]:
    return [byte / 255 for byte in bytes.fromhex(colour[1:])]


def _lightness(channels: list[float]) -> float:
    """Relative luminance plus glare, so that a ratio of two is their contrast (WCAG 2)."""
    red, green, blue = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)


def dashes(mark: Mark) -> Dashes:
    if mark.role is MarkRole.SERIES:
        return _SERIES_DASHES[mark.series % len(_SERIES_DASHES)]
    return _DASHES.get(mark.role, ())


def line_width(mark: Mark) -> float:
    """In pixels."""
    return _WIDTHS.get(mark.role, 1.9)


# The series follow the hues of Okabe and Ito's colour-blind-safe set, shaded to read as text on each background.
LIGHT = Palette(
    paper="#ffffff",
    ink="#1b2130",
    muted="#5d6880",
    line="#c3c9d5",
    roles={
        MarkRole.PRIOR: "#6f7b93",
        MarkRole.LIKELIHOOD: "#c76400",
        MarkRole.POSTERIOR: "#1f6dd0",
        MarkRole.DATA: "#c76400",
        MarkRole.GUIDE: "#1b2130",
        MarkRole.ALERT: "#c62f2f",
        MarkRole.FAINT: "#aab2c2",
    },
    series=("#1f6dd0", "#cf7a00", "#008a64", "#bb5a94", "#3a9bd0", "#c04a00", "#7a5cc7", "#6b7280"),
)
DARK = Palette(
    paper="#171b24",
    ink="#e7eaf0",
    muted="#a0a9bb",
    line="#475063",
    roles={
        MarkRole.PRIOR: "#9aa5bb",
        MarkRole.LIKELIHOOD: "#f0a040",
        MarkRole.POSTERIOR: "#63a6ff",
        MarkRole.DATA: "#f0a040",
        MarkRole.GUIDE: "#e7eaf0",
        MarkRole.ALERT: "#ff7b72",
        MarkRole.FAINT: "#5c667b",
    },
    series=("#63a6ff", "#f0b040", "#35c99a", "#e592c2", "#8ad3fa", "#ff8a50", "#b39df5", "#aab2c2"),
)
GREY = Palette(
    paper="#ffffff",
    ink="#1a1a1a",
    muted="#555555",
    line="#bbbbbb",
    roles={
        MarkRole.PRIOR: "#777777",
        MarkRole.LIKELIHOOD: "#555555",
        MarkRole.POSTERIOR: "#1a1a1a",
        MarkRole.DATA: "#777777",
        MarkRole.GUIDE: "#1a1a1a",
        MarkRole.ALERT: "#000000",
        MarkRole.FAINT: "#b0b0b0",
    },
    series=("#1a1a1a", "#858585", "#505050", "#a0a0a0"),
    grey=True,
)
