"""Use in…: sends a quantity of the finding on to another analysis, as a live link."""

from collections.abc import Sequence
from itertools import islice

from PySide6.QtWidgets import QFormLayout, QWidget

from engine.contract.cards import LinkPlace
from engine.contract.links import Link
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.inputs.link_places import link_places
from engine.project.examples import starters_for_links
from engine.running.catalogue import analysis_named
from engine.views.linking import MOST_OFFERED, offered_quantities
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, label, row
from gui.widgets.dialog import Dialog
from gui.widgets.fields import ChoiceBox

_ABOUT = "The link is live: when this analysis changes, that one follows."


class UseDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace, source: Recipe, posterior: Posterior, first: str) -> None:
        """`first` is the label of the quantity to start with."""
        super().__init__(parent, "Use in another analysis")
        self._workspace = workspace
        self._source = source
        self._offered = list(islice(offered_quantities(posterior), MOST_OFFERED))
        document = workspace.document
        others = [each for each in document.recipes if document.may_link(each, source)]
        fresh = starters_for_links()
        self._targets = [*others, *fresh]
        self._places: Sequence[LinkPlace] = ()
        self._quantity = ChoiceBox("Quantity to use")
        self._target = ChoiceBox("Analysis to use it in")
        self._place = ChoiceBox("Use it as")
        start = next((at for at, each in enumerate(self._offered) if each.label == first), 0)
        self._quantity.show_choices(dict(enumerate(each.reading for each in self._offered)), start)
        names = [*(each.name for each in others), *(f"New: {analysis_named(each.analysis).title}" for each in fresh)]
        estimates = (at for at, each in enumerate(self._targets) if analysis_named(each.analysis).fits_inputs)
        self._target.show_choices(dict(enumerate(names)), next(estimates, 0))
        form = QFormLayout()
        for words, box in (("Use", self._quantity), ("In", self._target), ("As", self._place)):
            form.addRow(label(words), box)
        for box in (self._quantity, self._target):
            box.chosen.connect(self._list_places)
        link = button("Link", self._link, look="primary")
        link.setDefault(True)
        buttons = row(None, button("Cancel", self.reject), link)
        self.setLayout(column(form, label(_ABOUT, "muted", wrap=True), None, buttons, margin=16))
        self.setMinimumWidth(460)
        self._list_places()

    def _list_places(self) -> None:
        offered, target = self._offered[self._quantity.currentIndex()], self._targets[self._target.currentIndex()]
        self._places = link_places(
            analysis_named(target.analysis), target, offered.belief, offered.label, self._source.name
        )
        self._place.show_choices(dict(enumerate(place.words for place in self._places)), 0)

    def _link(self) -> None:
        target = self._targets[self._target.currentIndex()]
        link = Link(self._source.id, self._offered[self._quantity.currentIndex()].name)
        write = self._places[self._place.currentIndex()].write
        self.accept()
        self._workspace.edit(write(self._workspace.document.find(target.id) or target, link))
