"""Works the import preview and a table's page with real mouse and key events."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from gui.session.job import JobQueue
from gui.tables.preview import PreviewDialog
from gui.tables.steps.dialog import StepDialog
from tests.gui.driver import LEFT

PLAIN = Qt.KeyboardModifier.NoModifier


def focus(user, window):
    window.activateWindow()
    user.until(window.isActiveWindow)


def drop(user, *paths):
    offered = QMimeData()
    offered.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(600, 300), Qt.DropAction.CopyAction, offered, LEFT, PLAIN)
        QApplication.sendEvent(user.window, event)
        assert event.isAccepted()


def preview(user):
    """Waits for the preview to show a table or a refusal."""
    user.until(lambda: user.visible(PreviewDialog))
    (dialog,) = user.visible(PreviewDialog)
    user.until(lambda: not dialog.jobs.busy and not dialog.view.surveyor.busy)
    focus(user, dialog)
    return dialog


def confirm(user, verb="Import"):
    preview(user)
    user.click(verb)
    user.refocus()


def import_file(user, path, text=None):
    if text is not None:
        path.write_text(text)
    drop(user, path)
    confirm(user)


def choose(user, name, text):
    """As `Driver.choose`, but the focus goes back to the box's own window."""
    box = user.named(name)
    index = next(at for at in range(box.count()) if box.itemText(at).startswith(text))
    QTest.mouseClick(box, LEFT)
    for key in (Qt.Key.Key_Home, *[Qt.Key.Key_Down] * index, Qt.Key.Key_Return):
        QTest.keyClick(box.view(), key)
    focus(user, box.window())


def tick(user, name, *labels):
    box = user.named(name)
    QTest.mouseClick(box, LEFT)
    for label in labels:
        (item,) = box.ticks.findItems(label, Qt.MatchFlag.MatchExactly)
        QTest.mouseClick(box.ticks.viewport(), LEFT, pos=box.ticks.visualItemRect(item).center())
        assert box.ticks.isVisible()
    QTest.keyClick(box.ticks, Qt.Key.Key_Escape)
    focus(user, box.window())


def table_page(user):
    """Waits until all that the page works out is shown."""
    page = user.window.stage.table_page
    assert page.isVisible()
    user.until(lambda: True)
    user.until(lambda: not is_working(page))
    return page


def is_working(page):
    queues = [page.replaying, page.view.surveyor, page.view.heads.jobs, page.asking.jobs, page.formula_bar.jobs]
    return any(queue.busy for queue in [*queues, page.side.steps.jobs])


def import_table(user, path, text=None):
    """For no analysis."""
    if text is not None:
        path.write_text(text)
    drop(user, path)
    preview(user)
    choose(user, "Use it in", "No analysis yet")
    confirm(user)
    return table_page(user)


def add_step(user, title):
    user.click("Add step")
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text() == title)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    return step_dialog(user)


def step_dialog(user):
    """Waits for its preview."""
    user.until(lambda: True)
    (dialog,) = user.visible(StepDialog)
    user.until(lambda: not any(queue.busy for queue in dialog.findChildren(JobQueue)))
    focus(user, dialog)
    return dialog


def finish_step(user, verb="Add step"):
    dialog = step_dialog(user)
    (button,) = [each for each in user.visible(QPushButton, dialog) if each.text() == verb]
    QTest.mouseClick(button, LEFT)
    user.until(lambda: not user.visible(StepDialog))
    user.refocus()
    return table_page(user)


def click_head(user, name):
    view = table_page(user).view
    place = view.cells.table.index(name)
    view.scrollTo(view.cells.index(0, place))
    QTest.mouseClick(view.heads.viewport(), LEFT, pos=QPoint(view.heads.sectionViewportPosition(place) + 20, 12))
    return table_page(user)


def click_cell(view, row, column, modifier=PLAIN):
    QTest.mouseClick(view.viewport(), LEFT, modifier, view.visualRect(view.cells.index(row, column)).center())
    view.setFocus()


def type_in_cell(view, text):
    """In the current cell, ending with Enter."""
    QTest.keyClicks(view, text[0])
    field = QApplication.focusWidget()
    QTest.keyClicks(field, text[1:])
    QTest.keyClick(field, Qt.Key.Key_Return)
    QApplication.processEvents()


def pick_from_cell_menu(user, view, text):
    view.customContextMenuRequested.emit(QPoint(5, 5))
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text() == text)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    QApplication.processEvents()
