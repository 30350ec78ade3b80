"""What an impact analysis asks for: a series, its controls, and when the action began."""

from collections.abc import Sequence

from engine.bases.series.flows import FLOWS
from engine.bases.series.inputs import KIND, WHEN
from engine.bases.series.moments import Moment
from engine.contract.recipe import Recipe
from engine.contract.settings import LabelsSetting
from engine.inputs.fields import Word
from engine.inputs.grid import GridColumn, GridEntry
from engine.inputs.observations import Layout, ObservationsInput
from engine.inputs.role import Hint, Role
from engine.tables.labels import evident_success, meaning
from engine.tables.table import Table
from engine.wording.numbers import PLAIN

START = Moment("start", "It started", tip="The first date that it could have affected.", empty="a date")
END = Moment("end", "Count up to", tip="The last date to count.", empty="the last row")
TREATED = LabelsSetting("treated", "Got it")
OUTCOME = Word("outcome", "What is measured", "value")
ACTION = Word("action", "What was done", "action")
UNTREATED = ("control", "holdout", "untreated", "comparison")


def evident_treated(labels: Sequence[str]) -> str | None:
    """The meaning of the label that got it: a yes, or the only one beside such as "control"."""
    meanings = set(map(meaning, labels))
    others = meanings.difference(UNTREATED)
    return others.pop() if len(others) == 1 < len(meanings) else evident_success(labels)


_VALUE = Role(
    "value",
    "Outcome",
    own_hint=Hint(
        "Which figure might it have changed?", "Such as the sales in each week.", called="value", suggests=FLOWS
    ),
)
_CONTROLS = Role(
    "controls",
    "Controls",
    optional=True,
    several=True,
    own_hint=Hint(
        "Did it leave any other figures untouched?",
        "One that moves with yours, such as sales in another country, shows what would have happened anyway.",
        suggests=f"control|count|{FLOWS}",
        none="None: go by its own past",
    ),
)
_GROUP = Role(
    "group",
    "Region or group",
    ("text", "yes_no", "number"),
    success_option=TREATED.key,
    success_label=TREATED.label,
    evident_label=evident_treated,
    own_hint=Hint(
        "Which column names the regions or groups?",
        "Some of them got it, and the others show what would have happened anyway.",
        suggests="group|region|market|country|state|city|area|store|shop|branch|site|geo",
        which_label="Which {} got it?",
    ),
)
_TYPED = [
    GridColumn("time", "When", optional=True, dated=True, tip="A date or a number. Left empty, rows count in order."),
    GridColumn("value", "Outcome", PLAIN),
    GridColumn("controls", "Control", PLAIN, optional=True, tip="Another figure, which the action left untouched."),
]
_BY_DATE = Layout("One row for each date", [WHEN, _VALUE, _CONTROLS])
BY_GROUP = Layout("One row for each date and region", [WHEN._replace(optional=False), _VALUE, _GROUP])


class _Observations(ObservationsInput):
    def attach(self, recipe: Recipe, table: Table | None, layout: Layout | None = None) -> Recipe:
        """Having no controls is stated where a column called "group" would otherwise bring back the other layout."""
        attached = super().attach(recipe, table, layout)
        overruled = layout == _BY_DATE and self.layout(attached) != layout
        return attached.with_value("columns", _CONTROLS.key, []) if overruled else attached


OBSERVATIONS = _Observations([GridEntry(_TYPED)], [_BY_DATE, BY_GROUP])


def as_measured(recipe: Recipe) -> Recipe:
    """For the readers that the analyses of a series share, which ask what kind of row it has."""
    return recipe.with_value("options", KIND.key, "measurement")
