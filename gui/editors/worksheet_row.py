"""One row of a worksheet: its name and unit, what it holds or is linked to, and its picture."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from engine.contract.cards import Glance
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.inputs.worksheet.editing import label_of, with_link
from gui.editors.link_chip import LinkChip, link_button
from gui.editors.row_text import RowText
from gui.editors.sketch import SketchView
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, label, row, show_text, tip
from gui.widgets.fields import TextField

if TYPE_CHECKING:
    from gui.editors.worksheet import WorksheetEditor

_FORMS = (
    "A number such as £35,000; a range such as 30k to 70k; a chance such as 20% chance; a distribution such as "
    "Poisson(4); or a formula that names other rows, with + - * / ^, min, max and where(if, then, else)."
)


class WorksheetRow(QFrame):
    """Under Decide it is one line, with no unit."""

    def __init__(self, editor: "WorksheetEditor", name: str) -> None:
        super().__init__()
        self._editor = editor
        self.name = name
        self._shown: object = None
        self._glance: Glance | None = None
        self._link: Link | None = None
        self._fault = ""
        self._name_fault = ""  # outlasts results, until the row is edited again
        self.title = TextField("", "Name")
        self._typed_name: str | None = None
        self.title.textEdited.connect(self._type_name)
        self.title.editingFinished.connect(self.finish_name)
        self._unit = TextField("")
        self._unit.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._unit.setToolTip(tip("Such as: a year. Start with £, $ or % to have the figures written that way."))
        self._unit.edited.connect(lambda words, typing: self._edit(editor.input.with_unit, words, gesture=typing))
        self.text = RowText()
        self.text.setToolTip(tip(_FORMS))
        self.text.edited.connect(lambda text, typing: self._edit(editor.input.with_text, text, gesture=typing))
        self.text.left.connect(self._tidy)
        self.title.returnPressed.connect(self.text.setFocus)
        self._chip = LinkChip(editor.workspace, name, compact=True)
        self._chip.edited.connect(self._unlink)
        self.picture = SketchView()
        self.picture.moved.connect(lambda end, at, drag: self._edit(editor.input.with_end, end, at, gesture=drag))
        self._linker = link_button(self, editor.workspace, self._take_link, lambda belief: belief.proper)
        self._linker.setToolTip(self._linker.text())
        self._linker.setText("")
        self._remove = button("", lambda: self._edit(editor.input.removed), "close")
        self._remove.setToolTip("Remove this row")
        self._message = label(wrap=True)
        self._add_missing = button("", lambda: editor.add_missing(self.name), "plus", "quiet")
        self._lay_out(editor.input.part == "payoffs")
        for hidden in (self._message, self._add_missing, self._chip):
            hidden.hide()

    def _lay_out(self, in_one_line: bool) -> None:
        tools: Sequence[QPushButton] = self._linker, self._remove
        for tool in tools:
            set_look(tool, "link")
        if in_one_line:
            self.title.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 20)
            lines = [row(self.title, label("is"), self.text, self._chip, self._unit, self.picture, *tools, spacing=4)]
            self._unit.setReadOnly(True)
            self._unit.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        else:
            set_look(self, "ruled")
            set_look(self.title, "name")
            lines = [row(self.title, self._unit, *tools, spacing=0), row(self.text, self._chip, self.picture)]
        set_look(self._unit, "unit")
        self._unit.textChanged.connect(self._fit_unit)
        self._fit_unit()
        for stretching in (self.text, self._chip):
            stretching.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            lines[-1].setStretchFactor(stretching, 1)
        layout = column(*lines, self._message, row(self._add_missing, None), spacing=1)
        layout.setContentsMargins(0, 0, 0, 0 if in_one_line else 6)
        self.setLayout(layout)
        for later in (self._unit, *tools, self._add_missing):
            later.raise_()  # Tab follows the order of the children, and what is typed after a name is its value

    def _fit_unit(self) -> None:
        width = self.fontMetrics().horizontalAdvance
        needed = width(self._unit.text() or self._unit.placeholderText()) + 18
        self._unit.setFixedWidth(min(needed, width("0") * 22))

    @property
    def marked(self) -> QWidget:
        """The part to mark for an error."""
        return self.text if self._link is None else self._chip.marked

    def _edit(self, change: Callable[..., Recipe], *values: Any, gesture: object = None) -> None:
        self._name_fault = ""
        if self._editor.holds(self.name):  # an undo may have removed it since it was shown
            self._editor.change(change(self._editor.recipe, self.name, *values), gesture)

    def _take_link(self, link: Link, _: str) -> None:
        self._edit(lambda recipe, name: with_link(recipe, link, name))

    def _unlink(self) -> None:
        """The row keeps what the link last said."""
        self._edit(self._editor.input.with_text, self._glance.reading() if self._glance else "")

    def finish_name(self) -> None:
        """Formulas follow a new name, so it counts only once it is whole."""
        typed, self._typed_name = self._typed_name, None
        if typed is not None and typed != label_of(self.name) and self._editor.holds(self.name):
            self._editor.rename(self, typed)

    def refuse_name(self, why: str) -> None:
        self._name_fault = why
        self.show_fault(self._fault)

    def _type_name(self, text: str) -> None:
        self.refuse_name("")
        self._typed_name = " ".join(text.split())

    def _tidy(self) -> None:
        if self._editor.holds(self.name) and self._link is None:
            self.text.show_text(self._editor.input.text(self._editor.recipe.inputs[self.name]))

    def refresh(self, recipe: Recipe, names: Sequence[str], may_link: bool) -> None:
        given = self._editor.input
        stored = recipe.inputs[self.name]
        words = None if given.part == "payoffs" else recipe.words.get(self.name)
        if self._link is not None or (self.name, stored, words, names, may_link) != self._shown:
            self._shown = self.name, stored, words, names, may_link
            self._link = Link.of(stored)
            self._show_name()
            self._unit.show_value(words)
            self._chip.show_link(self._link)
            self._linker.setVisible(may_link and self._link is None)
            self.text.setVisible(self._link is None)
            self.text.show_names(names)
            self.text.setPlaceholderText(self._editor.example(self.name))
            typing = self.text.hasFocus() and given.with_text(recipe, self.name, self.text.toPlainText()) == recipe
            if self._link is None and not typing:
                self.text.show_text(given.text(stored))
            self._show_reading()

    def _show_name(self) -> None:
        name = label_of(self.name)
        if self._typed_name is None:
            self.title.show_value(name)
        self._chip.set_owner(name)
        for widget, words in (
            (self.title, "Name of"),
            (self._unit, "Unit of"),
            (self.picture, "Picture of"),
            (self._linker, "Link"),
            (self._remove, "Remove"),
            (self.text, ""),
        ):
            widget.setAccessibleName(f"{words} {name}".strip())

    def show_glance(self, glance: Glance | None) -> None:
        cautioned = any(each and each.caution for each in (glance, self._glance))
        self._glance = glance
        derived = self._link is not None or self._editor.input.part == "formulas"
        self.picture.show_glance(glance, "accent" if derived else "muted")
        self._show_reading()
        if cautioned:
            self.show_fault(self._fault)

    def _show_reading(self) -> None:
        """Where the field does not say what the row comes to, that stands in for a missing unit."""
        glance, part = self._glance, self._editor.input.part
        told = glance is not None and (self._link is not None or (glance.fixed and part == "formulas"))
        reading = glance.reading() if glance and told else "" if part == "payoffs" else "unit"
        if reading != self._unit.placeholderText():
            self._unit.setPlaceholderText(reading)
            set_look(self._unit, "reading" if told else "unit")
            self._fit_unit()

    def show_fault(self, fault: str) -> None:
        self._fault = fault
        editor = self._editor
        missing = editor.input.missing(editor.recipe, self.name) if fault and editor.holds(self.name) else []
        self._add_missing.setText("Add them as inputs" if len(missing) > 1 else "Add it as an input")
        self._add_missing.setVisible(bool(missing))
        fault = self._name_fault or fault
        text = fault or (self._glance.caution if self._glance else "")
        if text or self._message.text():
            set_look(self._message, "wrong" if fault else "small")
            show_text(self._message, text)
