"""Stands in for the finding while the user has still to say which column, or which label, is meant."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QScrollArea, QWidget

from engine.running.asking import OpenQuestion, Way
from engine.tables.profile import ColumnProfile, LabelShare, profile
from engine.tables.table import Table
from engine.wording.nouns import ROW
from gui.results.candidate_tile import CandidateTile
from gui.session.job import JobQueue, Report
from gui.widgets.basics import button, column, discard, holder, label, row, show_text

_MOST_TILES = 48
_MOST_ACROSS = 4
_KINDS_ACROSS = 3
_SPACING = 10
_SIDE = 20  # margin


def _profiles(table: Table, names: list[str], progress: Report) -> dict[str, ColumnProfile]:
    found: dict[str, ColumnProfile] = {}
    for name in names:
        progress(len(found) / len(names))
        found[name] = profile(table, table.index(name))
    return found


def _label_profile(count: int, total: int) -> ColumnProfile:
    rows = ROW.counted(count)
    return ColumnProfile("yes_no", 0, f"It is in {rows}.", shares=(LabelShare(rows, count / total),))


def _all_ways(question: OpenQuestion) -> list[Way]:
    return [*question.other_ways, *question.other_kinds]


class QuestionView(QWidget):
    """`answered` carries a function that gives the recipe with the answer in it."""

    answered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._question: OpenQuestion | None = None
        self._shown: object = None
        self._jobs = JobQueue(self)
        self.tiles: list[CandidateTile] = []
        self._ways: list[QPushButton] = []
        self.text = label(look="headline", wrap=True)
        self._detail = label(look="muted", wrap=True)
        self._grid = QGridLayout()
        self._grid.setSpacing(_SPACING)
        self._more = label("Any other column can be chosen among the inputs.", "muted", wrap=True)
        self._tiles = holder(column(self._grid))
        self._scroll = QScrollArea()
        self._scroll.setWidgetResizable(True)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(self._tiles)
        self._tiles.setAutoFillBackground(False)
        self._scroll.viewport().setAutoFillBackground(False)
        self._confirm = button("Use these", self._answer_with_ticked, look="primary")
        self._way_row = row(self._confirm, spacing=_SPACING)
        self._kind_grid = QGridLayout()
        self._kind_grid.setSpacing(_SPACING)
        self._kinds = holder(column(label("Or does your table hold something else?"), row(self._kind_grid, None)))
        heading = column(self.text, self._detail, spacing=6)
        layout = column(heading, self._scroll, row(self._way_row, None), self._more, self._kinds, None, spacing=14)
        layout.setContentsMargins(_SIDE, 16, _SIDE, 12)
        layout.setStretchFactor(self._scroll, 100)
        self.setLayout(layout)

    def ask(self, question: OpenQuestion) -> None:
        """The same question keeps its ticks and its focus. The next one takes the focus over from the last."""
        self._question = question
        shown = (question.text, question.candidates, question.table.key, [way.label for way in _all_ways(question)])
        if shown == self._shown:
            return
        self._shown = shown
        focused = self.isAncestorOf(self.window().focusWidget())
        old = [*self.tiles, *self._ways]
        self.text.setText(question.text)
        show_text(self._detail, question.detail)
        self._add_tiles(question)
        self._add_ways(question)
        self._more.setVisible(question.any_column and question.counts is None and bool(self.tiles))
        for each in (*self.tiles, *self._ways):
            each.show()
        if focused and (first := next(iter([*self.tiles, *self._ways]), None)):
            first.setFocus()
        for each in old:
            self._grid.removeWidget(each)
            discard(each)
        self._arrange()

    def forget(self) -> None:
        """Lets go of the recipe and its table."""
        self._jobs.cancel()
        self._question = None
        self._shown = None

    def _add_tiles(self, question: OpenQuestion) -> None:
        names = list(question.candidates[:_MOST_TILES])
        lines = 3 if question.counts is None else 1
        self.tiles = [CandidateTile(name, lines, several=question.several) for name in names]
        for tile in self.tiles:
            tile.setParent(self._tiles)
            tile.clicked.connect(partial(self._clicked, tile.name))
        self._scroll.setVisible(bool(names))
        if (counts := question.counts) is None:
            # A profile refuses no input, and the question can be answered without its pictures.
            self._jobs.run_newest(partial(_profiles, question.table, names), self._show_profiles, lambda _: None)
        else:
            self._jobs.cancel()
            self._show_profiles({name: _label_profile(counts[name], sum(counts.values())) for name in names})

    def _show_profiles(self, profiles: dict[str, ColumnProfile]) -> None:
        for tile in self.tiles:
            tile.show_profile(profiles[tile.name])

    def _add_ways(self, question: OpenQuestion) -> None:
        self._confirm.setVisible(question.several and bool(self.tiles))
        self._confirm.setEnabled(False)
        self._ways = [button(way.label, partial(self._take_way, at)) for at, way in enumerate(_all_ways(question))]
        own = len(question.other_ways)
        for way in self._ways[:own]:
            self._way_row.addWidget(way)
        for place, way in enumerate(self._ways[own:]):
            self._kind_grid.addWidget(way, *divmod(place, _KINDS_ACROSS))
        self._kinds.setVisible(bool(question.other_kinds))

    def _arrange(self) -> None:
        least = max((tile.sizeHint().width() for tile in self.tiles), default=0) + _SPACING
        across = min(max((self.width() - 2 * _SIDE) // least, 1), _MOST_ACROSS)
        for place in range(_MOST_ACROSS):
            self._grid.setColumnStretch(place, int(place < across))
        for place, tile in enumerate(self.tiles):
            self._grid.addWidget(tile, *divmod(place, across))
        if self.tiles:
            rows = -(-len(self.tiles) // across)
            self._scroll.setMaximumHeight(rows * (self.tiles[0].sizeHint().height() + _SPACING) - _SPACING)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _ticked(self) -> list[str]:
        return [tile.name for tile in self.tiles if tile.isChecked()]

    def _clicked(self, name: str, _checked: bool = False) -> None:
        if self._question is not None and self._question.several:
            self._confirm.setEnabled(bool(self._ticked()))
        elif self._question is not None:
            self.answered.emit(partial(self._question.answer, [name]))

    def _answer_with_ticked(self) -> None:
        if self._question is not None:
            self.answered.emit(partial(self._question.answer, self._ticked()))

    def _take_way(self, place: int) -> None:
        if self._question is not None:
            self.answered.emit(_all_ways(self._question)[place].recipe)
