"""The user's names for the outcome and its unit."""

from functools import partial

from engine.contract.cards import Input
from engine.inputs.fields import WordsInput
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import form, tip
from gui.widgets.fields import TextField

_TIP = 'All wording follows this name. For an irregular plural, write both forms: "mouse/mice".'


class WordsEditor(Editor[WordsInput]):
    shows_priors = False

    def __init__(self, workspace: Workspace, given: WordsInput) -> None:
        super().__init__(workspace, given)
        self._fields = {word.key: TextField(word.label, word.default) for word in given.words}
        for key, field in self._fields.items():
            field.setToolTip(tip(_TIP))
            field.setMaxLength(60)
            field.edited.connect(partial(self._rename, key))
        self.setLayout(form(*self._fields.values()))

    def _rename(self, key: str, name: str | None, gesture: object) -> None:
        self.edit(self.recipe.with_value("words", key, name), gesture)

    def suits(self, given: Input) -> bool:
        return given == self.input

    def refresh(self) -> None:
        for key, field in self._fields.items():
            field.show_value(self.recipe.words.get(key))


EDITOR = WordsEditor
