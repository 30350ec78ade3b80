"""Which tabs of an analysis go into a report: one for a shorter form, and any number for the full one."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from engine.contract.finding import Finding
from engine.reports.chapter import optional_views
from engine.wording.chances import shortened
from gui.widgets.basics import column, discard, holder, label, literal
from gui.widgets.fields import ChoiceBox

_COLUMNS = 3


class ViewChoices(QWidget):
    """It shows those of one analysis at a time, and keeps the choices for all, by id."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.featured: dict[str, str] = {}
        self.without: dict[str, frozenset[str]] = {}
        self._key = ""
        self._boxes: dict[str, QCheckBox] = {}
        self._heading = label(look="muted")
        self._figure = ChoiceBox("Figure")
        self._figure.chosen.connect(self._feature)
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)
        self._ticks = holder(self._grid)
        self.setLayout(column(self._heading, self._figure, self._ticks, spacing=4))

    def show_for(self, key: str, name: str, finding: Finding | None, blank: Collection[str], *, whole: bool) -> None:
        """Without its `finding`, which may still be being computed, there is nothing to choose from."""
        self._key = key
        views = optional_views(finding) if finding else []
        what = "Tabs" if whole else "Figure"
        self._heading.setText(f"{what} of {shortened(name, 36)}" if name else what)
        choices = {"": "The one that suits the finding", **{view: view for view in views if view not in blank}}
        self._figure.show_choices(choices, self.featured.get(key, "") if self.featured.get(key) in choices else "")
        self._figure.setVisible(not whole)
        self._ticks.setVisible(whole)
        if views != list(self._boxes):
            self._make_boxes(views)
        for view, box in self._boxes.items():
            box.setChecked(view not in self.without.get(key, ()))

    def _make_boxes(self, views: list[str]) -> None:
        for box in self._boxes.values():
            discard(box)
        self._boxes = {view: QCheckBox(literal(view)) for view in views}
        before: QWidget = self._figure
        for at, (view, box) in enumerate(self._boxes.items()):
            box.clicked.connect(partial(self._tick, view))
            self._grid.addWidget(box, *divmod(at, _COLUMNS))
            box.show()
            self.setTabOrder(before, box)
            before = box

    def _feature(self, view: str) -> None:
        self.featured[self._key] = view
        self.edited.emit()

    def _tick(self, view: str, *_: object) -> None:
        self.without[self._key] = self.without.get(self._key, frozenset()) ^ {view}
        self.edited.emit()
