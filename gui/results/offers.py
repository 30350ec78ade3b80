"""A button for something that a finding offers to do."""

from PySide6.QtWidgets import QPushButton

from engine.contract.finding import Offer
from engine.contract.recipe import Recipe
from engine.errors import InputError
from gui.session.job import JobQueue
from gui.session.results import Results
from gui.session.workspace import Workspace
from gui.theme.theme import set_look
from gui.widgets.basics import literal
from gui.widgets.messages import tell


class OfferButton(QPushButton):
    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__()
        self._workspace = workspace
        self._results = results
        self._offer: Offer | None = None
        self._jobs = JobQueue(self)
        set_look(self, "quiet")
        self.clicked.connect(self._take)

    def show_offer(self, offer: Offer | None) -> None:
        self._offer = offer
        self.setText("Working…" if self._jobs.busy else literal(offer.label) if offer else "")
        self.setVisible(offer is not None)

    def _take(self) -> None:
        # An offer made for earlier inputs would bring those inputs back.
        if self._offer is None or self._results.current is None or self._jobs.busy:
            return
        if self._offer.slow:
            make = self._offer.recipe
            self._jobs.run_newest(lambda _: make(), self._open, self._refuse)
            self.show_offer(self._offer)
            return
        try:
            self._open(self._offer.recipe())
        except InputError as error:
            self._refuse(error)

    def _open(self, recipe: Recipe) -> None:
        self.show_offer(self._offer)
        self._workspace.edit(recipe)

    def _refuse(self, error: InputError) -> None:
        self.show_offer(self._offer)
        tell(self, "That cannot be done", error.message)
