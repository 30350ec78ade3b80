"""A prior as a range, a guess or a distribution. Whichever is edited, the others follow."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.contract.cards import Input
from engine.contract.links import Link
from engine.errors import InputError
from engine.inputs.prior_forms import Form, PriorForm, ScaledDefault
from engine.inputs.priors import PriorInput
from engine.running.live import Reply
from engine.wording.numbers import PERCENT
from gui.editors.editor import Editor
from gui.editors.link_chip import LinkChip, link_button
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, holder, label, row, show_text, tip
from gui.widgets.fields import NumberField, TextField
from gui.widgets.range_slider import RangeSlider
from gui.widgets.segments import SegmentedControl

_FORMS: dict[Form, str] = {"range": "A range", "guess": "A guess", "distribution": "Distribution"}
_FORM_OF: dict[str, Form] = dict.fromkeys(("sure", "low", "high", "middle"), "range")
_FORM_OF |= {"guess": "guess", "weight": "guess", "text": "distribution"}
_ENDS = ("low", "high")
_MIDDLE_TIP = (
    "Optional: the value that the truth is as likely to be above as below. It lets the prior lean to one side."
)


class PriorEditor(Editor[PriorInput]):
    def __init__(self, workspace: Workspace, given: PriorInput) -> None:
        super().__init__(workspace, given)
        unit = given.scale.unit
        whose = f" ({given.short})" if given.short else ""
        self._parts: dict[str, Any] = {}
        self._stated: PriorForm | None = None
        self._emptied = False  # the user cleared the range, whose fields stay clear while the default is in force
        self._fields = fields = {
            "sure": NumberField("How sure you are", PERCENT, characters=4),
            "low": NumberField("Low end of the range", unit, characters=5),
            "high": NumberField("High end of the range", unit, characters=5),
            "middle": NumberField("Middle of the range", unit, "any", characters=5),
            "guess": NumberField("Your guess", unit),
            "weight": NumberField("Weight of the guess"),
            "text": TextField("Distribution", "such as Normal(10, 2.5), or 5 to 15"),
        }
        for key, field in fields.items():
            field.edited.connect(partial(self._type, key))
            field.setAccessibleName(field.accessibleName() + whose)
        fields["middle"].setToolTip(tip(_MIDDLE_TIP))
        self._title = label(wrap=True)
        self._shape = button("Shape…", self._pick_shape, "chart-bell-curve", "quiet")
        self._shape.setAccessibleName(f"Shape…{whose}")
        self._slider = RangeSlider(f"Range of the prior{whose}")
        self._slider.moved.connect(self._slide)
        self._worth = label(wrap=True)
        self._description = label(look="muted", wrap=True)
        sentence = row(label("I am"), fields["sure"], label("sure it is"), fields["low"], label("to"), fields["high"])
        sentence.setSpacing(4)
        sentence.addStretch()
        weight = row(label("as if I had seen"), fields["weight"], self._worth)
        weight.setStretch(2, 1)
        self._pages = [
            holder(
                column(sentence, self._slider, row(label("centred on"), fields["middle"], None, self._shape), spacing=4)
            ),
            holder(column(row(label("My best guess is"), fields["guess"], None), weight, spacing=6)),
            holder(column(fields["text"])),
        ]
        self._offered = [form for form in _FORMS if form != "guess" or given.scale.by_guess]
        self._forms = SegmentedControl([_FORMS[form] for form in self._offered])
        self._forms.chosen.connect(lambda index: self._show_page(self._offered[index]))
        self._link = link_button(self, workspace, self._take_link, lambda belief: self.input.takes(belief))
        self._link.setAccessibleName(self._link.text() + whose)
        self._stating = holder(column(self._forms, *self._pages, self._description, row(self._link, None)))
        self._chip = LinkChip(workspace, f"the prior{whose}", prior=True)
        self._chip.edited.connect(lambda stored: self.edit(self.recipe.with_value("priors", self.input.key, stored)))
        self.setLayout(column(self._title, self._stating, self._chip))

    def _take_link(self, link: Link, _: str) -> None:
        self.edit(self.input.with_link(self.recipe, link))

    def suits(self, given: Input) -> bool:
        return isinstance(given, PriorInput) and (given.key, given.scale) == (self.input.key, self.input.scale)

    def _show_page(self, form: Form) -> None:
        form = form if form in self._offered else "range"
        self._forms.choose(self._offered.index(form))
        for shown, page in zip(_FORMS, self._pages, strict=True):
            page.setVisible(shown == form)

    def _pick_shape(self) -> None:
        from gui.editors.shape_dialog import ShapeDialog  # not needed for the first plot

        dialog = ShapeDialog(self, self.input, self.recipe, self._parts)
        dialog.chosen.connect(self.edit)
        dialog.open()

    def _type(self, key: str, value: Any, gesture: object) -> None:
        parts = self._parts | (dict.fromkeys(_ENDS) if self._emptied else {}) | {key: value}
        if key in _ENDS and all(parts.get(end) in (None, "") for end in _ENDS):
            self._emptied = True
            self.edit(self.recipe.with_value("priors", self.input.key, None), gesture)
        else:
            self.edit(self.input.write(self.recipe, _FORM_OF[key], parts), gesture)

    def _slide(self, end: str, value: float, gesture: object) -> None:
        self.edit(self.input.with_end(self.recipe, self._parts, end, value), gesture)

    def refresh(self) -> None:
        recipe = self.recipe
        given = self.input
        show_text(self._title, given.title)
        link = Link.of(recipe.priors.get(given.key))
        self._chip.show_link(link)
        self._stating.setVisible(link is None)
        self._link.setVisible(len(self.workspace.document.recipes) > 1)
        if link is not None:
            self._stated = None
            return
        stated = given.stated(recipe)
        try:
            prior = given.read(recipe)
        except InputError:
            prior = None  # the result reports it; the other forms keep their last good values
        self._parts = (self._parts if prior is None else {}) | given.restated(recipe, prior)
        if prior is None and stated != self._stated:
            self._show_page(stated.typed_in)
        elif prior is not None and self._stated is None:
            self._show_page(stated.form if given.key in recipe.priors and prior.proper else "range")
        self._stated = stated
        self._emptied &= given.key not in recipe.priors or isinstance(stated, ScaledDefault)
        for key, field in self._fields.items():
            cleared = self._emptied and key in _ENDS
            field.show_value(None if cleared else self._parts.get(key))
            if key in _ENDS:
                field.setPlaceholderText(field.write(self._parts.get(key)) if cleared else "")
        ranged = prior is not None and prior.proper and self._parts["low"] < self._parts["high"]
        self._slider.setEnabled(ranged)
        if ranged:
            self._slider.show_range(self._parts["low"], self._parts["high"], given.scale.support)
        self._worth.setText(given.worth.many)
        if prior is not None:
            hint = given.remark(recipe, prior) if ranged else "To state one, fill in both ends."
            hint = hint or ("" if given.short else "You can also drag the handles on the plot.")
            shape = f"{prior.text(3)}." if self._parts.get("family") else ""  # only for whoever picked one
            show_text(self._description, f"{shape} {given.describe(prior)} {hint}".strip())
            self._description.setToolTip(tip(prior.text(3) if prior.proper else ""))
        else:
            show_text(self._description, "")  # it would describe whatever was typed on the way to the mistake

    def show_reply(self, reply: Reply) -> None:
        given = self.input
        linked = reply.finding.linked.get(given.field)
        worth = given.worth_words(linked.distribution, reply.finding.unit_errors.get(given.key)) if linked else ""
        self._chip.show_finding(reply.finding, given.field, worth)

    def fields(self) -> Mapping[str, QWidget]:
        field = self.input.field
        if not self._chip.isHidden():
            return {field: self._chip.marked}
        whole = self._fields["text"] if self.input.stated(self.recipe).typed_in == "distribution" else self._forms
        others = {f"{field}.{key}": widget for key, widget in self._fields.items()}
        return {**others, field: whole}


EDITOR = PriorEditor
