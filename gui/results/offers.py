"""A button for something that a finding offers to do."""

from PySide6.QtWidgets import QPushButton

from engine.analyses.contract.finding import Offer
from engine.errors import InputError
from gui.results.results import Results
from gui.theme.theme import set_look
from gui.widgets.basics import literal
from gui.widgets.messages import tell
from gui.window.workspace import Workspace


class OfferButton(QPushButton):
    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__()
        self._workspace, self._results = workspace, results
        self._offer: Offer | None = None
        set_look(self, "quiet")
        self.clicked.connect(self._take)

    def show_offer(self, offer: Offer | None) -> None:
        self._offer = offer
        self.setText(literal(offer.label) if offer else "")
        self.setVisible(offer is not None)

    def _take(self) -> None:
        # An offer made for earlier inputs would bring those inputs back.
        if self._offer is not None and self._results.current is not None:
            try:
                self._workspace.edit(self._offer.recipe())
            except InputError as error:
                tell(self, "That cannot be done", error.message)
