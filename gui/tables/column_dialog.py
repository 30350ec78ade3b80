"""Sets a column's name, and the name, unit and order of labels that findings use for it."""

from functools import partial

from PySide6.QtWidgets import QFormLayout, QListWidget, QWidget

from engine.errors import InputError
from engine.running.sharing import with_column_renamed
from engine.tables import editing
from engine.tables.order import in_natural_order
from engine.tables.settings import NO_SETTINGS, ColumnSettings
from engine.tables.survey import surveyed
from engine.tables.table import Table
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, holder, label, line_edit, row, show_text
from gui.widgets.dialog import Dialog

_MOST_ORDERED = 50  # labels


def _labels_in_order(rows: Table, place: int) -> list[str]:
    found = surveyed(rows.contents[place])
    if found is None or found.kind != "text" or not 1 < len(found.labels) <= _MOST_ORDERED:
        return []
    stated = [each for each in rows.settings_of(rows.names[place]).order if each in found.labels]
    return list(dict.fromkeys([*stated, *in_natural_order(found.labels)]))


class ColumnDialog(Dialog):
    """`rows` are the source rows of the table that is showing, or those after one of its steps."""

    def __init__(self, parent: QWidget, workspace: Workspace, rows: Table, place: int) -> None:
        super().__init__(parent.window(), "Name, unit and order")
        assert workspace.table is not None
        self._workspace = workspace
        self._table_id = workspace.table.id
        self._old_name = rows.names[place]
        self._place = place
        settings = rows.settings_of(self._old_name)
        self._name = line_edit("Name", self._old_name)
        self._title = line_edit("In findings, call it", settings.title, "The same")
        self._unit = line_edit("Unit or currency", settings.unit, "Such as kg, days or €")
        self._labels = _labels_in_order(rows, place)
        self._order = QListWidget()
        self._order.setAccessibleName("Order of labels")
        self._order.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self._order.addItems(self._labels)
        self._order.setCurrentRow(0)
        self._refusal = label(look="wrong", wrap=True)
        self._lay_out(may_rename=not workspace.table.steps)

    def _lay_out(self, *, may_rename: bool) -> None:
        fields = QFormLayout()
        for field in (self._name, self._title, self._unit):
            field.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 30)
            fields.addRow(label(field.accessibleName()), field)
        moves = column(button("Up", partial(self._move, -1)), button("Down", partial(self._move, 1)), None, spacing=4)
        fields.addRow(label("Order of labels"), ordering := holder(row(self._order, moves)))
        fields.setRowVisible(ordering, bool(self._labels))
        apply = button("Apply", self._apply, look="primary")
        apply.setDefault(True)
        self.setLayout(column(fields, self._refusal, row(None, button("Cancel", self.reject), apply), margin=16))
        self._refusal.hide()
        self._name.setReadOnly(not may_rename)
        self._name.setToolTip("" if may_rename else "The steps know the column by this name.")
        first = self._name if may_rename else self._title
        first.setFocus()
        first.selectAll()

    def _move(self, by: int) -> None:
        place = self._order.currentRow()
        if 0 <= place + by < self._order.count():
            self._order.insertItem(place + by, self._order.takeItem(place))
            self._order.setCurrentRow(place + by)

    def _settings(self, before: ColumnSettings) -> ColumnSettings:
        labels = [self._order.item(place).text() for place in range(self._order.count())]
        order = before.order if labels == self._labels else tuple(labels)
        return ColumnSettings(self._title.text().strip(), self._unit.text().strip(), order)

    def _apply(self) -> None:
        """The analyses that use a renamed column keep it."""
        old = self._old_name
        table = self._workspace.document.table(self._table_id)
        assert table is not None
        settings = self._settings(table.settings_of(old))
        name = old
        if self._name.text() != old:
            try:
                table = editing.rename_column(table, self._place, self._name.text())
            except InputError as error:
                show_text(self._refusal, error.message)
                return
            name = table.names[self._place]
        table = table.with_settings(old, NO_SETTINGS).with_settings(name, settings)
        self.accept()
        if table not in self._workspace.document.tables:
            document = self._workspace.document.with_table(table)
            for recipe in document.recipes:
                if name != old and recipe.data is table and not table.has(old):
                    document = document.with_recipe(with_column_renamed(recipe, old, name))
            self._workspace.record(document)
