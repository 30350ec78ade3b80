"""Works the canvas by keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from engine.analyses.network.evidence import How
from engine.figures.diagram import NodeCard
from gui.editors.network.commands import CanvasCommands
from gui.editors.network.surface import Surface
from gui.widgets.basics import ENTER_KEYS

ZOOM_STEP = 1.25
_Key = Qt.Key
_Modifier = Qt.KeyboardModifier
_DIRECTIONS = {_Key.Key_Left: (-1, 0), _Key.Key_Right: (1, 0), _Key.Key_Up: (0, -1), _Key.Key_Down: (0, 1)}
_NUDGE = 16
_PAN = 80


class CanvasKeys:
    def __init__(self, surface: Surface, commands: CanvasCommands, search: Callable[[], object]) -> None:
        self._surface = surface
        self._commands = commands
        self._search = search
        self._nudging = object()  # moves in a row are one step to undo

    def action(self, event: QKeyEvent) -> Callable[[], object] | None:
        """None if the key means nothing here."""
        key = _Key(event.key())
        control = bool(event.modifiers() & _Modifier.ControlModifier)
        surface = self._surface
        if direction := _DIRECTIONS.get(key):
            if control:
                return partial(surface.pan, -_PAN * direction[0], -_PAN * direction[1])
            step = self._nudge if event.modifiers() & _Modifier.ShiftModifier else self._step
            return surface.card and partial(step, surface.card, *direction)
        if control or event.modifiers() & _Modifier.AltModifier:
            return self._search if control and key == _Key.Key_F else None
        return (self._anywhere() | (self._on(surface.card) if surface.card else {})).get(key)

    def _anywhere(self) -> dict[Qt.Key, Callable[[], object]]:
        surface = self._surface
        commands = self._commands
        return {
            **dict.fromkeys((_Key.Key_N, _Key.Key_Insert), commands.add),
            **dict.fromkeys((_Key.Key_Delete, _Key.Key_Backspace), commands.delete),
            **dict.fromkeys((_Key.Key_Plus, _Key.Key_Equal), partial(surface.zoom, ZOOM_STEP)),
            _Key.Key_Minus: partial(surface.zoom, 1 / ZOOM_STEP),
            _Key.Key_Home: surface.fit,
            _Key.Key_T: commands.tidy,
            _Key.Key_Slash: self._search,
            _Key.Key_Escape: commands.end_arrow,
        }

    def _on(self, card: NodeCard) -> dict[Qt.Key, Callable[[], object]]:
        commands = self._commands
        confirm = partial(commands.end_arrow, card.name) if self._surface.drawing else partial(self._say, card, "seen")
        return {
            **dict.fromkeys((_Key.Key_Space, *ENTER_KEYS), confirm),
            _Key.Key_P: partial(self._say, card, "probable"),
            _Key.Key_S: partial(self._say, card, "set"),
            _Key.Key_C: self._surface.selection.chances_wanted.emit,
            _Key.Key_A: partial(commands.start_arrow, card.name),
            _Key.Key_E: partial(commands.add, None, card.name),
            _Key.Key_F2: partial(commands.ask_name, card.name),
            _Key.Key_PageDown: partial(self._turn, card, 1),
            _Key.Key_PageUp: partial(self._turn, card, -1),
        }

    def _say(self, card: NodeCard, how: How) -> None:
        self._surface.state = min(self._surface.state or 0, len(card.states) - 1) if card.states else None
        if self._surface.state is not None:
            self._commands.say(card.name, self._surface.state, how)

    def _nudge(self, card: NodeCard, across: int, down: int) -> None:
        to = card.box.left + _NUDGE * across, card.box.top + _NUDGE * down
        self._commands.move(card.name, to, (self._nudging, card.name))
        self._surface.viewport.reveal(self._surface.cards[card.name].box, self._surface.size())

    def _turn(self, card: NodeCard, by: int) -> None:
        cards = self._surface.diagram.cards
        self._go(cards[(cards.index(card) + by) % len(cards)], 0)

    def _step(self, card: NodeCard, across: int, down: int) -> None:
        """Up and down go through a card's states first."""
        surface = self._surface
        state = 0 if surface.state is None else surface.state + down
        if down and not surface.drawing and 0 <= state < len(card.states):
            self._go(card, state)
            return
        x, y = card.box.left + card.box.width / 2, card.box.top

        def offset(other: NodeCard) -> tuple[float, float]:
            """How far ahead it is, and how far aside."""
            right, below = other.box.middle[0] - x, other.box.top - y
            return across * right + down * below, abs(down * right + across * below)

        ahead = [other for other in surface.diagram.cards if offset(other)[0] > 1]
        nearest = min(
            ahead, key=lambda other: offset(other)[0] + (4 if across else 0.5) * offset(other)[1], default=card
        )
        self._go(nearest, surface.state or 0 if nearest is card else len(nearest.states) - 1 if down < 0 else 0)

    def _go(self, card: NodeCard, state: int) -> None:
        surface = self._surface
        surface.go_to(card.name)
        surface.state = None if surface.drawing else max(state, 0)
        surface.arrow = None
        if surface.drawing:
            surface.drawing = surface.drawing[0], card.title.middle
        if 0 <= state < len(card.chances):
            surface.setAccessibleDescription(f"{card.name}: {card.states[state]}, {card.chances[state]:.0%} {card.tag}")
