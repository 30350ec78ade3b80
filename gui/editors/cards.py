"""The column of numbered input cards."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from engine.contract.cards import Card
from engine.errors import InputError
from engine.running.catalogue import analysis_named
from engine.running.live import Reply
from gui.editors.group import EditorGroup
from gui.session.workspace import Workspace
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, discard, holder, label, row
from gui.widgets.tab_order import order_tabs, tab_stops


class _CardFrame(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        set_look(self, "card")
        self._workspace = workspace
        self._open = False
        self._title, self._summary = label(look="title"), label(look="muted", wrap=True)
        self._fold = button("Change…", lambda: self.set_open(not self._open), look="quiet")
        self.editors = EditorGroup(workspace)
        self.setLayout(column(row(self._title, None, self._fold), self._summary, self.editors, margin=12))

    def show_card(self, number: int, card: Card) -> bool:
        """Says whether any editor is new."""
        self._number, self._card = number, card
        recipe, folded = self._workspace.recipe, card.summary is not None and not self._open
        self._title.setText(f"{number}  {card.title}")
        self._fold.setText("Change…" if folded else "Hide")
        self._fold.setAccessibleName(f"{self._fold.text()} {card.title}")
        self._fold.setVisible(card.summary is not None)
        self._summary.setText(card.summary(recipe) if card.summary and recipe else "")
        self._summary.setVisible(folded)
        self.editors.setVisible(not folded)
        return self.editors.show_inputs(card.inputs)

    @property
    def title(self) -> str:
        return self._card.title

    def set_open(self, is_open: bool) -> None:
        self._open = is_open
        self.show_card(self._number, self._card)


class InputCards(QScrollArea):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._recipe_id: str | None = None
        self._frames: list[_CardFrame] = []
        self._layout = column(None, spacing=10, margin=10)
        content = holder(self._layout)
        set_look(content, "panel")
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setAccessibleName("Inputs")
        self._fit_width()

    def _fit_width(self) -> None:
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 41 + 30)

    def rebuild(self) -> None:
        """Editors measure their text when they are made. The focus returns to the field of the same name."""
        focused = self.window().focusWidget()
        name = focused.accessibleName() if focused and self.isAncestorOf(focused) else ""
        for frame in self._frames:
            frame.editors.show_inputs(())
        self._fit_width()
        self.refresh()
        if name:
            QTimer.singleShot(0, self, lambda: self._focus_on(name))  # once the new editors are showing

    def _focus_on(self, name: str) -> None:
        for stop in tab_stops(*self._frames):
            if stop.isVisible() and stop.accessibleName() == name:
                stop.setFocus()
                self.ensureWidgetVisible(stop)
                return

    def refresh(self) -> None:
        recipe = self._workspace.recipe
        cards = analysis_named(recipe.analysis).cards(recipe) if recipe else []
        kept = len(cards) if recipe and recipe.id == self._recipe_id else 0
        self._recipe_id = recipe.id if recipe else None
        if not kept:
            self.verticalScrollBar().setValue(0)
        while len(self._frames) > kept:
            discard(self._frames.pop())
        while len(self._frames) < len(cards):
            self._frames.append(_CardFrame(self._workspace))
            self._layout.insertWidget(self._layout.count() - 1, self._frames[-1])
        renewed = [frame.show_card(at + 1, cards[at]) for at, frame in enumerate(self._frames)]
        if any(renewed):
            order_tabs([self, *tab_stops(*self._frames)])

    def titled(self, title: str) -> list[QWidget]:
        return [frame for frame in self._frames if frame.title == title]

    def show_error(self, error: InputError | None) -> bool:
        """Says whether the error is now shown beside its field."""
        placed = False
        for frame in self._frames:
            if frame.editors.show_error(None if placed else error):
                frame.set_open(True)
                placed = True
        return placed

    def show_reply(self, reply: Reply) -> None:
        for frame in self._frames:
            frame.editors.show_reply(reply)
