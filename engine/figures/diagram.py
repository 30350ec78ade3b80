"""A network as cards of bars joined by arrows, and the shapes and words that both screen and print draw it with."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import east_asian_width

from engine.figures.arrows import Arrow
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Mark, MarkRole
from engine.figures.palette import Palette
from engine.figures.rect import Point, Rect
from engine.wording.numbers import brief_chance

TEXT_SIZE = 12.5  # in the diagram's own units, which are pixels at full size
ARROW_WIDTH = 1.4
BADGE_ROOM = 30
_LETTERS = {"iljI.,:;'!| ": 4.0, "rtf()-/": 5.2, "mwMW%@<>+=": 12.2}  # generous widths, where those are unusual
_BOLD = 1.13
_PAD = 10
_HEAD = 31
_ROW = 22
_BAR = 9
_FIGURES = 42
_TAG = 36
_NARROWEST = 156
_WIDEST = 270


class NodeCard(NamedTuple):
    """`chances` and `before` may be empty. A `tag` marks evidence, and a `badge` stands above or below the card."""

    name: str
    states: Sequence[str]
    box: Rect
    chances: Sequence[float] = ()
    before: Sequence[float] = ()
    notable: int = 0  # the state whose bar is coloured, or -1 for all
    tag: str = ""
    forced: bool = False
    badge: str = ""
    badge_below: bool = False
    wrong: bool = False

    def row(self, state: int) -> Rect:
        return Rect(self.box.left + 4, self.box.top + _HEAD + state * _ROW, self.box.width - 8, _ROW)

    @property
    def title(self) -> Rect:
        return self.box._replace(height=_HEAD)


class Diagram(Mark, frozen=True):
    """It fills a panel by itself, and keeps its proportions. Its y runs downwards."""

    cards: Sequence[NodeCard]
    arrows: Sequence[Arrow]

    @property
    def bounds(self) -> Rect:
        """With room for badges, whether or not there are any, so that it holds still as they come and go."""
        return Rect.around([card.box for card in self.cards]).grown(12, BADGE_ROOM)

    def figure(self, description: str) -> Figure:
        left, top, width, height = self.bounds
        axes = Axis(left, left + width, hidden=True), Axis(top + height, top, hidden=True)
        return Figure([Panel(*axes, [self])], description)


class Shape(NamedTuple):
    """A rounded rectangle."""

    rect: Rect
    radius: float
    fill: str
    edge: str = ""


class Words(NamedTuple):
    """One line, shortened to fit `rect` and lying at the share `align` of its width."""

    rect: Rect
    text: str
    colour: str
    align: float = 0.0
    bold: bool = False


@lru_cache(maxsize=4096)
def _width(text: str) -> float:
    """A guess that needs no font, so that a diagram has one layout on screen and in print."""
    return sum(map(_letter_width, text[:100]))


def _letter_width(letter: str) -> float:
    if east_asian_width(letter) in "WF":
        return TEXT_SIZE
    usual = 9.2 if letter.isupper() else 7.9
    return next((width for letters, width in _LETTERS.items() if letter in letters), usual)


def _names_width(states: Sequence[str]) -> float:
    return min(max(map(_width, states), default=0) + 8, 120)


def card_size(name: str, states: Sequence[str]) -> Point:
    needed = max(_BOLD * _width(name) + _TAG, _names_width(states) + 42 + _FIGURES) + 2 * _PAD
    return round(min(max(needed, _NARROWEST), _WIDEST)), _HEAD + _ROW * len(states) + 7


def arrow_colour(palette: Palette) -> str:
    return palette.tint(MarkRole.PRIOR, 0.85)


def drawn(card: NodeCard, palette: Palette, words: bool = True) -> Iterator[Shape | Words]:
    """Later ones lie over earlier ones. A card that is too small to read needs no `words`."""
    box = card.box
    role = MarkRole.GUIDE if card.forced else MarkRole.DATA if card.tag else MarkRole.POSTERIOR
    if card.wrong:
        yield Shape(box, 8, palette.tint(MarkRole.ALERT, 0.08), palette.roles[MarkRole.ALERT])
    elif card.tag:
        yield Shape(box, 8, palette.tint(role, 0.09), palette.tint(role, 0.45))
    else:
        yield Shape(box, 8, palette.paper, palette.line)
    names = _names_width(card.states)
    for state in range(len(card.states)):
        yield from _bar(card, state, names, role, palette, words)
    if not words:
        return
    title = Rect(box.left + _PAD, box.top + 7, box.width - 2 * _PAD, 20)
    yield Words(title._replace(width=title.width - _TAG * bool(card.tag)), card.name, palette.ink, bold=True)
    if card.tag:
        yield Words(Rect(title.right - _TAG + 2, title.top, _TAG - 2, 20), card.tag, palette.roles[role], 1)
    if card.badge:
        width = _width(card.badge) + 18
        pill = Rect(box.middle[0] - width / 2, box.bottom + 6 if card.badge_below else box.top - 27, width, 21)
        yield Shape(pill, 10.5, palette.tint(MarkRole.POSTERIOR, 0.16))
        yield Words(pill, card.badge, palette.roles[MarkRole.POSTERIOR], 0.5)


def _bar(
    card: NodeCard, state: int, names: float, role: MarkRole, palette: Palette, words: bool
) -> Iterator[Shape | Words]:
    row = card.row(state).grown(4 - _PAD, 0)
    leads = card.chances[state] == max(card.chances) if card.tag and card.chances else card.notable in (state, -1)
    ink = palette.ink if leads else palette.muted
    track = Rect(row.left + names, row.middle[1] - _BAR / 2, row.width - names - _FIGURES - 2, _BAR)
    if words:
        yield Words(row._replace(width=names - 3), card.states[state], ink)
    yield Shape(track, 2.5, palette.tint(role if card.tag else MarkRole.PRIOR, 0.16))
    if not card.chances:
        return
    chance = card.chances[state]
    if chance > 0:
        filled = track._replace(width=max(chance * track.width, 1))
        yield Shape(filled, min(2.5, filled.width / 2), palette.tint(role if leads else MarkRole.FAINT, 0.9))
    if card.before:
        tick = track.left + card.before[state] * (track.width - 1.2)
        yield Shape(Rect(tick, track.top - 3, 1.2, _BAR + 6), 0, palette.ink)
    if words:
        figures = Rect(track.right - 6, row.top, _FIGURES + 8, row.height)
        yield Words(figures, _percent(chance), ink, 1, bold=leads and card.notable >= 0 and chance >= 0.001)


def _percent(chance: float) -> str:
    """As short as the room beside a bar."""
    if 0.95 < chance < 1:
        return ">99%" if chance > 0.99 else f"{chance:.0%}"
    return brief_chance(chance, certain=True)
