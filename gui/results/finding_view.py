"""The finding in words: its headline, warnings and key figures."""

import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QLabel, QWidget

from engine.contract.assumptions import checks_line
from engine.contract.finding import Finding, KeyFigure, Notice
from gui.results.checks_bar import ChecksBar
from gui.results.offers import OfferButton
from gui.session.results import Results
from gui.session.workspace import Workspace
from gui.theme.theme import set_look
from gui.widgets.abridging import abridged
from gui.widgets.basics import column, label, row, show_text, tip

Item = TypeVar("Item", bound=QWidget)
_TILE_MARGIN = 10
_TILE_MARGIN_ABOVE = 6
_MOST_IN_HEADLINE = 250
_MOST_IN_DETAIL = 480
_MOST_IN_TILE = 64


def _show_abridged(target: QLabel, text: str, most: int) -> None:
    """What is left out is in the tooltip."""
    shown = abridged(text, most)
    show_text(target, shown)
    target.setToolTip("" if shown == text else tip(text))


def _in_a_line(figure: KeyFigure) -> str:
    """A line must not end between a minus sign and its currency."""
    return re.sub(r"−(?=[^\d\s])", "−\N{WORD JOINER}", str(figure))


def keep_enough(widgets: list[Item], wanted: int, make: Callable[[], Item], layout: QBoxLayout) -> list[Item]:
    """The first `wanted` widgets, made if need be. The rest are hidden."""
    while len(widgets) < wanted:
        widgets.append(make())
        layout.addWidget(widgets[-1], 1)
    for index, widget in enumerate(widgets):
        widget.setVisible(index < wanted)
    return widgets[:wanted]


class _Tile(QFrame):
    def __init__(self, use: Callable[[str], object]) -> None:
        super().__init__()
        set_look(self, "card")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._label = ""
        self._name = label(look="muted", wrap=True)
        self.addAction("Use in…").triggered.connect(lambda: use(self._label))
        self._value = label(look="figure", wrap=True)
        self._range = label(look="small", wrap=True)
        layout = column(self._name, self._value, self._range, None, spacing=1)
        layout.setContentsMargins(_TILE_MARGIN, _TILE_MARGIN_ABOVE, _TILE_MARGIN, _TILE_MARGIN_ABOVE)
        self.setLayout(layout)

    def show_figure(self, figure: KeyFigure) -> None:
        self._label = figure.label
        for target, text in ((self._name, figure.label), (self._value, figure.value), (self._range, figure.range)):
            _show_abridged(target, text, _MOST_IN_TILE)
        self.setToolTip(tip(figure.tip))

    def unwrapped_width(self) -> int:
        self.ensurePolished()
        texts = (each.fontMetrics().horizontalAdvance(each.text()) for each in (self._name, self._value, self._range))
        return max(texts) + 2 * (_TILE_MARGIN + self.frameWidth() + 1)


class _Warning(QFrame):
    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__()
        set_look(self, "warning")
        self._text = label(wrap=True)
        self._offer = OfferButton(workspace, results)
        layout = row(self._text, self._offer, margin=7)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_notice(self, notice: Notice) -> None:
        self._text.setText(notice.text)
        self._offer.show_offer(notice.offer)


class FindingView(QWidget):
    use_wanted = Signal(str)  # the label of a key figure

    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__()
        self._new_warning = partial(_Warning, workspace, results)
        self.headline = label(look="headline", wrap=True)
        self._large = label(look="headline")  # never shown: it measures the headline at full size
        self._large.setParent(self)
        self._large.hide()
        self.detail = label(look="muted", wrap=True)
        for text in (self.headline, self.detail):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.checks = ChecksBar(workspace, results)
        self._tiles: list[_Tile] = []
        self._warnings: list[_Warning] = []
        self._tile_row = row(spacing=10)
        self._warning_column = column(spacing=4)
        self._figure_line = label(wrap=True)
        self._finding = Finding("")
        self._short = False
        self._cramped = False
        parts = (self.headline, self.detail, self.checks, self._warning_column, self._tile_row, self._figure_line)
        self.setLayout(column(*parts, spacing=6))

    def set_room(self, *, short: bool, cramped: bool) -> None:
        """To leave the plot room, the key figures become a line if it is cramped, or short and there is a warning."""
        if (short, cramped) != (self._short, self._cramped):
            self._short = short
            self._cramped = cramped
            self.show_finding(self._finding)

    def show_finding(self, finding: Finding) -> None:
        _show_abridged(self.headline, finding.headline, _MOST_IN_HEADLINE)
        self._size_headline()
        _show_abridged(self.detail, finding.detail, _MOST_IN_DETAIL)
        self.checks.show_line(checks_line(finding.checks))
        self._finding = finding
        figures = finding.key_figures
        as_line = self._cramped or (self._short and finding.warnings)
        tiled, lined = ((), figures) if as_line else (figures, ())
        _show_abridged(self._figure_line, "  ·  ".join(map(_in_a_line, lined)), _MOST_IN_DETAIL)
        tiles = keep_enough(self._tiles, len(tiled), partial(_Tile, self.use_wanted.emit), self._tile_row)
        for tile, figure in zip(tiles, tiled, strict=True):
            tile.show_figure(figure)
        self._share_width()
        warnings = keep_enough(self._warnings, len(finding.warnings), self._new_warning, self._warning_column)
        for warning, notice in zip(warnings, finding.warnings, strict=True):
            warning.show_notice(notice)

    def _size_headline(self) -> None:
        """In a short window, one that needs more than a line is set smaller."""
        self._large.ensurePolished()
        length = self._large.fontMetrics().horizontalAdvance(self.headline.text())
        lines = 1 if self._short else 2
        set_look(self.headline, "long headline" if length >= lines * self.width() else "headline")

    def _share_width(self) -> None:
        """Tiles are equally wide, unless that would break a line."""
        tiles = [tile for tile in self._tiles if not tile.isHidden()]
        gap = self._tile_row.spacing()
        needs = [tile.unwrapped_width() for tile in tiles]
        equal = len(tiles) * (max(needs, default=0) + gap) - gap <= self.width()
        for tile, need in zip(tiles, needs, strict=True):
            self._tile_row.setStretchFactor(tile, 1 if equal else need)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_headline()
        self._share_width()
