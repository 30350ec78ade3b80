"""The rows of a worksheet: an estimate's inputs or formulas, or the figures for payoffs under Decide."""

from collections.abc import Mapping
from functools import reduce

from PySide6.QtWidgets import QWidget

from engine.contract.cards import Glance, Input
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.inputs.worksheet.editing import (
    MOST_ROWS,
    WorksheetInput,
    field_of,
    following_rename,
    free_name,
    label_of,
    with_link,
)
from engine.project.document import Document
from engine.running.live import Reply
from gui.editors.editor import Editor
from gui.editors.link_chip import link_button
from gui.editors.worksheet_row import WorksheetRow
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, discard, holder, label, row, scroll_into_view, show_text
from gui.widgets.tab_order import order_tabs, tab_stops

_ADD = {"inputs": "Add input", "formulas": "Add formula", "payoffs": "Add a figure"}
_LONGEST_EXAMPLE = 24  # characters that an empty formula's one line holds


class WorksheetEditor(Editor[WorksheetInput]):
    """Under Decide, the editor of actions gives the `buttons` a place."""

    shows_priors = False
    explains_errors = True

    def __init__(self, workspace: Workspace, given: WorksheetInput) -> None:
        super().__init__(workspace, given)
        self._recipe_id = ""
        self.rows: list[WorksheetRow] = []
        self._lines = column(spacing=4)
        self._add = button(_ADD[given.part], self._add_row, "plus", "quiet")
        self._link = link_button(self, workspace, self._add_link, lambda belief: belief.proper)
        self._fault = label(look="wrong", wrap=True)
        self.buttons = holder(row(self._add, self._link, None, spacing=0))
        layout = column(self._lines, self._fault, spacing=4)
        if given.part == "inputs":
            layout.insertWidget(0, label("Give a range that you are 90% sure of.", "muted", wrap=True))
        if given.part != "payoffs":
            layout.addWidget(self.buttons)
        self.setLayout(layout)
        self._fault.hide()
        workspace.typing_ends.connect(self._finish_typing)

    def suits(self, given: Input) -> bool:
        return isinstance(given, WorksheetInput) and given.part == self.input.part

    def holds(self, name: str) -> bool:
        recipe = self.workspace.recipe
        return recipe is not None and recipe.id == self._recipe_id and name in recipe.inputs

    def example(self, name: str) -> str:
        """What an empty row suggests."""
        others = [label_of(other) for other in self.recipe.inputs if other != name][:2]
        if not others or self.input.part != "formulas":
            return "such as 30 to 70"
        product = " * ".join(others if len(others) > 1 else ["Sales", *others])
        return f"such as {product if len(product) <= _LONGEST_EXAMPLE else 'Sales * Margin - Cost'}"

    def change(self, recipe: Recipe, gesture: object = None) -> None:
        """Shows the edit at once. Inside a tab, `refresh` would otherwise wait for the result."""
        self.edit(recipe, gesture)
        self.refresh()

    def rename(self, line: WorksheetRow, new: str) -> None:
        """Other analyses' links to the row follow, in the same step to undo."""
        old, document = line.name, self.workspace.document
        try:
            recipe = self.input.renamed(self.recipe, old, new)
        except InputError as error:
            line.refuse_name(error.message)
            return
        users = document.resting_on(recipe.id) if self.input.part != "payoffs" else []
        line.name = new
        followers = (following_rename(user, recipe.id, old, new) for user in users)
        self.workspace.record(reduce(Document.with_recipe, followers, document.with_recipe(recipe)))
        self.refresh()

    def _finish_typing(self) -> None:
        for line in self.rows:
            line.finish_name()

    def _add_row(self) -> None:
        self._begin_with(self.input.added(self.recipe))

    def add_missing(self, name: str) -> None:
        """The first of them is ready to be typed in."""
        if self.holds(name) and (missing := self.input.missing(self.recipe, name)):
            self.change(self.input.with_missing(self.recipe, name))
            for line in self.window().findChildren(WorksheetRow):
                if line.name == missing[0] and not line.isHidden():
                    line.text.setFocus()
                    scroll_into_view(line)

    def _add_link(self, link: Link, words: str) -> None:
        self._begin_with(with_link(self.recipe, link, free_name(self.recipe, words, self.input.quantities)))

    def _begin_with(self, recipe: Recipe) -> None:
        """The new row comes into view, with its name ready to be typed over."""
        self.change(recipe)
        title = self.rows[-1].title
        title.setFocus()
        title.selectAll()
        scroll_into_view(self.rows[-1])

    def refresh(self) -> None:
        recipe = self.recipe
        self._show_rows(recipe)
        names = (*recipe.inputs, *self.input.quantities)
        may_link = self.input.part != "formulas" and len(self.workspace.document.recipes) > 1
        for line in self.rows:
            line.refresh(recipe, names, may_link)
        self._link.setVisible(may_link)
        self.buttons.setEnabled(len(recipe.inputs) < MOST_ROWS)

    def _show_rows(self, recipe: Recipe) -> None:
        """A row keeps its widgets, and so the keyboard's focus."""
        shown = self.input.shown(recipe)
        kept = {line.name: line for line in self.rows if line.name in shown and recipe.id == self._recipe_id}
        if list(kept) == shown and len(kept) == len(self.rows):
            self._recipe_id = recipe.id
            return
        self._recipe_id = ""  # a row that loses the focus as it goes must not edit
        for line in self.rows:
            self._lines.removeWidget(line)
            if kept.get(line.name) is not line:
                discard(line)
        self._recipe_id = recipe.id
        self.rows = [kept.get(name) or WorksheetRow(self, name) for name in shown]
        for line in self.rows:
            self._lines.addWidget(line)
            line.show()
        order_tabs(list(tab_stops(self.window())))

    def fields(self) -> Mapping[str, QWidget]:
        return {field_of(line.name): line.marked for line in self.rows}

    def show_error(self, error: InputError | None) -> bool:
        field, message = (error.field, error.message) if error else ("", "")
        general = field == "inputs" and self.input.part != "formulas"
        show_text(self._fault, message if general else "")
        for line in self.rows:
            line.show_fault(message if field == field_of(line.name) else "")
        own = field in self.fields()
        super().show_error(error if own else None)
        return own or general

    def show_reply(self, reply: Reply) -> None:
        self.show_glances(reply.finding.glances)

    def show_glances(self, glances: Mapping[str, Glance]) -> None:
        for line in self.rows:
            line.show_glance(glances.get(line.name))


EDITOR = WorksheetEditor
