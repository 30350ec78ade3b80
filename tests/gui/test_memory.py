import gc

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QWidget


def test_switching_between_analyses_leaves_nothing_of_their_cards(user):
    def wrappers_after_a_round():
        for recipe in user.window.workspace.document.recipes[1::-1]:
            user.select(recipe.name)
            user.finding()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        return sum(isinstance(each, QWidget) for each in gc.get_objects())

    first, *_, last = (wrappers_after_a_round() for _ in range(3))
    assert last <= first
