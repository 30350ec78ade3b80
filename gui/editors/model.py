"""A model's text, with templates to start from, what it was understood to say, and a picture of each prior."""

from functools import partial

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QMenu

from engine.analyses.custom.foreign.recognition import ForeignModelError
from engine.analyses.custom.templates import templates
from engine.analyses.custom.typing_aids import form_at
from engine.errors import InputError
from engine.inputs.fields import ModelInput
from engine.running.live import Reply
from gui.editors.editor import Editor
from gui.editors.model_text import ModelText
from gui.plots.figure_view import FigureView
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, label, literal, row, show_text
from gui.widgets.widen import WidenButton

_PLOT_LINES = 4.6  # the height of a prior's plot, in lines of text


class ModelEditor(Editor[ModelInput]):
    def __init__(self, workspace: Workspace, given: ModelInput) -> None:
        super().__init__(workspace, given)
        self._text = ModelText()
        self._shown: str | None = None
        self._understood = ""
        self._line = label(look="muted", wrap=True)
        self._menu = QMenu(self)
        self._templates = button("Templates…", self._offer_templates, look="quiet")
        self.priors = FigureView()
        small = QFont(self.font())
        small.setPointSizeF(small.pointSizeF() * 0.85)
        self.priors.setFont(small)
        self._text.textChanged.connect(self._type)
        self._text.cursorPositionChanged.connect(self._show_line)
        self._rewritten = ""
        self._rewrite = button("Rewrite it for me", lambda: self._start_from(self._rewritten), look="primary")
        buttons = row(self._templates, None, WidenButton(), spacing=0)
        self.setLayout(column(self._text, buttons, self._line, self._rewrite, self.priors, spacing=4))
        self.priors.hide()
        self._rewrite.hide()

    def _type(self) -> None:
        if self._shown is not None and (text := self._text.toPlainText()) != self._shown:
            self.edit(self.input.setting.write(self.recipe, text), self._text.gesture)

    def _offer_templates(self) -> None:
        self._menu.clear()
        for template in templates(self.recipe.observations):
            title = f"{template.title} (needs {template.lacking})" if template.lacking else template.title
            self._menu.addAction(literal(title), partial(self._start_from, template.text)).setEnabled(
                bool(template.text)
            )
        self._menu.popup(self._templates.mapToGlobal(self._templates.rect().bottomLeft()))

    def _start_from(self, text: str) -> None:
        self.edit(self.input.setting.write(self.recipe, text))

    def _show_line(self) -> None:
        """Inside a distribution's brackets, its parameters are more use than the summary."""
        show_text(self._line, (self._text.hasFocus() and form_at(self._text.before_cursor)) or self._understood)

    def refresh(self) -> None:
        table = self.recipe.outline
        self._shown = None  # changes made here are not the user's
        self._text.show_text(str(self.recipe.options.get(self.input.setting.key, "")))
        self._text.set_columns(() if table is None else tuple(table.names))
        self._shown = self._text.toPlainText()

    def show_error(self, error: InputError | None) -> bool:
        if error is not None:
            self._understood = ""
            self._show_line()
            self.priors.hide()
        self._rewritten = error.rewritten if isinstance(error, ForeignModelError) else ""
        self._rewrite.setVisible(bool(self._rewritten))
        faults = error.parts if error is not None and error.field == self.input.setting.field else ()
        self._text.underline(faults)
        return bool(faults)

    def show_reply(self, reply: Reply) -> None:
        if reply.outline is not None:
            self._understood, figure = reply.outline
            self._show_line()
            self.priors.setFixedHeight(
                round(len(figure.row_heights) * _PLOT_LINES * self.priors.fontMetrics().height())
            )
            self.priors.show()
            self.priors.show_figure(figure)


EDITOR = ModelEditor
