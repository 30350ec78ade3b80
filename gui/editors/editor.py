"""What all editors share, and how the one for an input is found."""

from collections.abc import Hashable, Mapping
from importlib import import_module
from typing import Any, Generic, TypeVar

from PySide6.QtWidgets import QWidget

from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.running.live import Reply
from gui.session.workspace import Workspace
from gui.theme.theme import set_look

Kind = TypeVar("Kind", bound=Input)


class Editor(QWidget, Generic[Kind]):
    """Shows one input of the selected recipe. It keeps no copy of the values: `refresh` runs after every edit."""

    shows_priors = True  # whether a change to the priors alone can change what it shows
    explains_errors = False  # whether it shows their messages itself, rather than having them put beneath it

    def __init__(self, workspace: Workspace, given: Kind) -> None:
        super().__init__()
        self.workspace, self.input = workspace, given

    @property
    def recipe(self) -> Recipe:
        recipe = self.workspace.recipe
        assert recipe is not None
        return recipe

    def edit(self, recipe: Recipe, gesture: Hashable = None) -> None:
        self.workspace.edit(recipe, gesture)

    def suits(self, given: Input) -> bool:
        """Whether this editor's widgets can show `given`, or a new editor is needed."""
        return given.kind == self.input.kind

    def refresh(self) -> None:
        raise NotImplementedError

    def fields(self) -> Mapping[str, QWidget]:
        """The widget to mark for an error, by the error's field. A key also stands for the fields below it."""
        return {}

    def explained(self, error: InputError) -> str:
        """The message that goes beneath it."""
        return error.message

    def show_error(self, error: InputError | None) -> bool:
        """Marks the field at fault, and says whether it is one of this editor's."""
        fields = self.fields()
        keys = [key for key in fields if error and f"{error.field}.".startswith(f"{key}.")]
        wrong = fields[max(keys, key=len)] if keys else None
        for widget in fields.values():
            if widget.property("look") != "ticks":  # a list keeps its look, and the message stands beneath it
                set_look(widget, "wrong" if widget is wrong else "")
        return wrong is not None

    def show_reply(self, reply: Reply) -> None:
        """For an editor that shows something of the result."""


def editor_for(workspace: Workspace, given: Input) -> Editor[Any]:
    editor: Editor[Any] = import_module(f"gui.editors.{given.kind}").EDITOR(workspace, given)
    return editor
