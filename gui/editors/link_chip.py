"""A link in the place of a field: where it leads, what it says now, and the ways to freeze or remove it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QPushButton, QWidget

from engine.beliefs.belief import Belief
from engine.contract.finding import Finding
from engine.contract.links import Link
from engine.wording.chances import shortened
from gui.session.freezing import freeze, thaw
from gui.session.workspace import Workspace
from gui.theme.icons import icon
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, label, literal, row, show_text, tip

FROM_ANOTHER = "From another analysis…"
SURPRISE = 0.2
_LONGEST_NAME = 24
_LONGEST_COMPACT_NAME = 16
_SURPRISE_TIP = (
    "Gives a 20% chance to the earlier result not applying here. Data that contradict it then soon take over."
)


def ask_for_link(
    parent: QWidget, workspace: Workspace, chosen: Callable[[Link, str], object], suits: Callable[[Belief], bool]
) -> None:
    """`chosen` is given the link and the words for its quantity."""
    from gui.editors.link_dialog import LinkDialog  # not needed for the first plot

    dialog = LinkDialog(parent, workspace, suits)
    dialog.chosen.connect(chosen)
    dialog.open()


def link_button(
    parent: QWidget, workspace: Workspace, chosen: Callable[[Link, str], object], suits: Callable[[Belief], bool]
) -> QPushButton:
    return button(FROM_ANOTHER, lambda: ask_for_link(parent, workspace, chosen, suits), "link-variant", "quiet")


class LinkChip(QFrame):
    """`what` names its field, to tell its buttons from those of another. A prior can allow for a surprise.

    A `compact` one is a single line, whose owner says what the link reads.
    """

    edited = Signal(object)  # what the recipe is to hold, or None

    def __init__(self, workspace: Workspace, what: str, *, prior: bool = False, compact: bool = False) -> None:
        super().__init__()
        set_look(self, "linked")
        self._workspace = workspace
        self._compact = compact
        self._link = Link("", "")
        self._source = button("", lambda: workspace.select(self._link.source), "link-variant", "quiet")
        self._freeze = button("", self._toggle, look="quiet")
        self._remove = button("", partial(self.edited.emit, None), "close", "quiet")
        self._remove.setToolTip("Remove the link")
        self._reading = label(wrap=True)
        self.marked = self._reading  # the part to mark for an error
        self._reading.setIndent(6)
        self._surprise = QCheckBox("Allow for a surprise")
        self._surprise.setToolTip(tip(_SURPRISE_TIP))
        self._surprise.clicked.connect(self._allow_surprise)
        top = row(self._source, None, self._freeze, self._remove, spacing=0)
        self.setLayout(column(top, self._reading, self._surprise, spacing=2, margin=2 if compact else 4))
        self._surprise.setVisible(prior)
        self._reading.setVisible(not compact)
        if compact:
            set_look(self._source, "pill")
            set_look(self._freeze, "link")
            set_look(self._remove, "link")
            self._remove.setIcon(icon("link-variant-off"))
        self.set_owner(what)

    def set_owner(self, what: str) -> None:
        self._source.setAccessibleName(f"Go to the source of {what}")
        self._remove.setAccessibleName(f"Remove the link of {what}")

    def show_link(self, link: Link | None) -> None:
        """Without one, it hides."""
        self.setVisible(link is not None)
        if link is None:
            return
        if link != self._link and not self._compact:
            show_text(self._reading, link.quantity)
        self._link = link
        source = self._workspace.document.find(link.source)
        name = source.name if source else link.name or "Missing analysis"
        frozen = link.frozen is not None
        self._source.setText(literal(shortened(name, _LONGEST_COMPACT_NAME if self._compact else _LONGEST_NAME)))
        self._source.setIcon(icon("snowflake" if frozen else "link-variant", "muted" if frozen else "accent"))
        self._source.setToolTip(
            tip(f"A frozen copy from “{name}”" if frozen else f"Live from “{name}”. Click to go there.")
        )
        self._source.setEnabled(source is not None)
        self._freeze.setAccessibleName("Unfreeze" if frozen else "Freeze")
        if self._compact:
            self._freeze.setIcon(icon("snowflake-off" if frozen else "snowflake"))
        else:
            self._freeze.setText(self._freeze.accessibleName())
        self._freeze.setToolTip(
            tip("Unfreeze: follow that analysis again" if frozen else "Freeze: keep its result as it is now")
        )
        self._freeze.setVisible(source is not None)
        self._surprise.setChecked(link.surprise > 0)

    def show_finding(self, finding: Finding, field: str, more: str = "") -> None:
        """`more` is a sentence to follow what the link says."""
        if linked := finding.linked.get(field):
            from engine.views.linking import in_brief  # not needed for the first plot

            show_text(self._reading, f"{linked.quantity.label}: {in_brief(linked.quantity)}. {more}".strip())

    def _allow_surprise(self, allowed: bool) -> None:
        self.edited.emit(self._link.with_parts(surprise=SURPRISE if allowed else 0.0).stored)

    def _toggle(self) -> None:
        (freeze if self._link.frozen is None else thaw)(self.window(), self._workspace, self._link.source)
