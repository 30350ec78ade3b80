"""What an analysis has to say. The window, the commands and the reports all show this and nothing else."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from engine.checks.work import Steps
from engine.contract.assumptions import Check
from engine.contract.cards import Glance, Input
from engine.contract.claims import MISFIT, Claim
from engine.contract.further import Further
from engine.contract.posterior import Posterior
from engine.contract.prior_tests import PriorTest
from engine.contract.recipe import Recipe
from engine.figures.figure import Figure
from engine.figures.sheet import Sheet
from engine.figures.zoom import zoomed
from engine.formulas.keys import Key, by_name
from engine.mcmc.snapshot import Snapshot

if TYPE_CHECKING:
    from engine.contract.linked import Linked
    from engine.model.model import Model

MISSING_CELL = "in which a needed cell is missing"


class KeyFigure(NamedTuple):
    """`range` stands under the value. For an estimate it is the interval, and the `tip` says which kind."""

    label: str
    value: str
    tip: str = ""
    range: str = ""

    @property
    def reading(self) -> str:
        return f"{self.value} ({self.range})" if self.range else self.value

    def __str__(self) -> str:
        return f"{self.label}: {self.reading}"


class Offer(NamedTuple):
    """A button. Its recipe replaces the current one, or opens beside it if it has another id."""

    label: str
    recipe: Callable[[], Recipe]
    slow: bool = False  # made off the GUI thread, so it must have another id


class Notice(NamedTuple):
    """A warning in plain words, perhaps with a way forward."""

    text: str
    offer: Offer | None = None
    of_chains: bool = False  # exports say this in their own, shorter words


class Found(NamedTuple):
    """Something in the data, listed among the inputs with a tick. `switch` gives the recipe with it on or off."""

    label: str
    detail: str
    on: bool
    switch: Callable[[Recipe, bool], Recipe]


class Pick(NamedTuple):
    key: str
    label: str
    value: str
    choices: Sequence[str]


class Toggle(NamedTuple):
    key: str
    label: str
    value: bool


class Scrub(NamedTuple):
    """A slider over 0 to `last` that can also be played."""

    key: str
    label: str
    value: int
    last: int


class Stepper(NamedTuple):
    """Buttons that go from 1 to `last`, a step at a time or by playing."""

    key: str
    label: str
    value: int
    last: int


class Dial(NamedTuple):
    """A slider with a notch for each of `readings`. `value` is the index of one."""

    key: str
    label: str
    value: int
    readings: Sequence[str]


Control = Pick | Toggle | Scrub | Stepper | Dial
Drags = dict[str, Callable[[float], Recipe]]  # as in a `Page`
Picks = Mapping[str, Any]  # the controls that the user has moved, by key; they may be out of date
HELD_RANGE = "range"  # among the picks during a drag: the ends of the axis that holds still
PRINTED = "printed"  # among the picks: the page is for a full report, where there is more room and no control
ALONE = "alone"  # among the picks: it is the one figure of a brief or a paper, so no further parts follow
ZOOM = "zoom"  # among the picks: the part of a plot over time that is in view


@dataclass(frozen=True, eq=False)
class Page:
    """The content of one tab. `controls` change what it shows, and never the recipe.

    `drags` maps the key of a handle or rule to the recipe that results from dragging it to a place on its axis.
    """

    figure: Figure | None = None
    sheet: Sheet | None = None
    caption: str = ""
    controls: Sequence[Control] = ()
    drags: Mapping[str, Callable[[float], Recipe]] = field(default_factory=dict)
    hint: str = ""  # on how to work the tab; it follows the caption on screen, and is never printed
    beside: bool = False  # whether the figure and the sheet are each too tall to go above the other on screen
    printed_only: bool = False  # whether the figure is left off the screen, where the sheet draws the same

    def in_view(self, picks: Picks) -> "Page":
        """As the user has zoomed it."""
        return replace(self, figure=zoomed(self.figure, picks[ZOOM])) if self.figure and ZOOM in picks else self


class View(NamedTuple):
    """A tab, built only when it is shown. `inputs` are edited inside the tab.

    One that can take long also has `steps`, which make the same page while the window shows their progress.
    """

    name: str
    build: Callable[[Picks], Page]
    inputs: Sequence[Input] = ()
    steps: Callable[[Picks], Steps[Page]] | None = None
    for_reports: bool = True  # if not, a report has it only when it is asked for by name
    advice: Callable[[], str] = str  # what it says to do, if anything, for a brief


@dataclass(frozen=True, eq=False)
class Finding:
    headline: str
    detail: str = ""
    key_figures: Sequence[KeyFigure] = ()
    views: Sequence[View] = ()
    warnings: Sequence[Notice] = ()
    offers: Sequence[Offer] = ()
    best_view: str = ""  # the one whose figure bears the headline out, if that is not the first
    advice: str = ""  # what to do about it, for a brief; it asserts no more than the claims do
    claims: Sequence[Claim] = ()
    checks: Sequence[Check] = ()
    found: Sequence[Found] = ()
    allowed_for: Sequence[str] = ()  # keys of departures: those that the model has built in, and then those of checks
    posterior: Posterior = field(default_factory=Posterior)
    prior_tests: Sequence[PriorTest] = ()  # one for each prior that the user stated
    unit_errors: Mapping[str, float] = field(default_factory=dict)  # by prior: the standard error from one observation
    as_prior: Callable[[Recipe], Recipe] | None = None  # writes the posterior into a recipe that has no priors yet
    prediction_lines: Callable[[], Sequence[str]] = tuple  # for quantities that the analysis's model does not name
    first_actions: Mapping[str, Any] = field(default_factory=dict)  # what Decide starts with, as in a recipe
    further: Further | None = None  # gives the More data tab; the analysis then needs FURTHER_SETTINGS
    values: Callable[[], Mapping[Key, float]] = dict
    preview: Callable[[], Figure | None] = lambda: None  # a small picture of the data, shown beside them
    glances: Mapping[str, Glance] = field(default_factory=dict)  # by name, if it rests on the recipe's inputs
    model: str = ""  # for a methods paragraph, such as "Binomial likelihood"
    priors: str = ""  # such as "Beta(2, 2) on the rate"
    data: str = ""  # such as "37 sign-ups out of 120 visitors"
    premises: str = ""  # the user's own figures that it rests on, as plain sentences for a brief
    source: str = ""  # the columns and the file, which the runner fills in
    selection: str = ""  # which of the table's rows it is about, if not all; likewise
    method: str = ""  # such as "closed form"; a sampled finding gets the sampler's words
    simulated: bool = False  # its figures are from draws of the inputs, so they are not exact
    rows_used: int = 0
    rows_skipped: int = 0
    why_skipped: str = MISSING_CELL  # completes "Left out 3 rows …"
    interval: float = 0.95
    sampling: Snapshot | None = None
    sampled: "Model | None" = None  # the model whose draws are in `sampling`, for checks against the data
    scaled_priors: bool = False  # some default was scaled to the data, which leaves the evidence without meaning
    joint_priors: Sequence[str] = ()  # the keys of linked priors that keep their dependence on each other
    traces_first: bool = True  # whether a sampled finding opens on its chains, rather than on its first view
    linked: Mapping[str, "Linked"] = field(default_factory=dict)  # what its links lead to, by field; the runner's
    doubtful_sources: Sequence[str] = ()  # the names of those that are not reliable; likewise

    @property
    def caveat(self) -> str:
        """Why nothing should rest on it, in words that follow its name. Empty if it is reliable."""
        if self.sampling is not None and not self.sampling.converged:
            return "whose sampling was not reliable"
        if MISFIT in self.claims or any(check.ignored for check in self.checks):
            return "whose model does not fit its data"
        return "which itself rests on an unreliable result" if self.doubtful_sources else ""

    def named_values(self) -> dict[str, float]:
        """Under their written names."""
        return by_name(self.values())

    def view(self, name: str | None) -> View:
        """The view of that name in any case, or else the first."""
        return next((view for view in self.views if view.name.casefold() == (name or "").casefold()), self.views[0])
