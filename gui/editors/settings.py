"""A few settings, each on a line of its own."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from engine.contract.cards import Input
from engine.contract.settings import Choice, DateSetting, OptionalNumber, Setting
from engine.inputs.fields import SettingsInput
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import column, field_row, label, tip
from gui.widgets.fields import ChoiceBox, DateField, NumberField, TextField


class SettingsEditor(Editor[SettingsInput]):
    shows_priors = False

    def __init__(self, workspace: Workspace, given: SettingsInput) -> None:
        super().__init__(workspace, given)
        self._widgets = {setting.field: self._widget(setting) for setting in given.settings}
        self._labels = {setting.field: label(wrap=True) for setting in given.settings}
        lines = [field_row(self._labels[field], widget) for field, widget in self._widgets.items()]
        self.setLayout(column(*lines, spacing=6))

    def _widget(self, setting: Setting) -> ChoiceBox | TextField:
        if isinstance(setting, Choice):
            box = ChoiceBox(setting.label)
            box.chosen.connect(lambda value: self.edit(setting.write(self.recipe, value)))
            return box
        field: TextField
        if isinstance(setting, OptionalNumber):
            field = NumberField(setting.label, characters=None)
        else:
            field = DateField(setting.label) if isinstance(setting, DateSetting) else TextField(setting.label)
        field.edited.connect(lambda value, gesture: self.edit(setting.write(self.recipe, value), gesture))
        return field

    def suits(self, given: Input) -> bool:
        return isinstance(given, SettingsInput) and [each.field for each in given.settings] == list(self._widgets)

    def refresh(self) -> None:
        options = self.recipe.options
        for setting in self.input.settings:
            widget, name = self._widgets[setting.field], self._labels[setting.field]
            name.setText(setting.label)
            name.setToolTip(tip(setting.tip))
            widget.setToolTip(tip(setting.tip))
            if isinstance(widget, ChoiceBox) and isinstance(setting, Choice):
                widget.show_choices(setting.choices, options.get(setting.key, next(iter(setting.choices), None)))
            elif isinstance(widget, NumberField) and isinstance(setting, OptionalNumber):
                widget.unit = setting.unit
                widget.setPlaceholderText(setting.empty if setting.default is None else widget.write(setting.default))
                widget.show_value(options.get(setting.key), setting.default)
            elif isinstance(widget, TextField):
                widget.setPlaceholderText(setting.empty)
                widget.show_value(options.get(setting.key))

    def fields(self) -> Mapping[str, QWidget]:
        return self._widgets


EDITOR = SettingsEditor
