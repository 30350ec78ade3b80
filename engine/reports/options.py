"""What can be chosen about a report, other than its analyses and the kind of file."""

from dataclasses import dataclass
from typing import NamedTuple

from engine.figures.house import NO_HOUSE_STYLE, HouseStyle


class Form(NamedTuple):
    label: str
    about: str


FORMS = {
    "brief": Form("Brief", "One page for each analysis: the finding, its figure, what to do, and the caveats."),
    "paper": Form("Paper", "About two pages for each analysis: the estimates, a figure, the methods and references."),
    "full": Form("Full", "The estimates, every tab that you tick, and the methods."),
}


class PaperSize(NamedTuple):
    """In points. Text is equally wide on every paper, so that figures and tables need no second layout."""

    label: str
    width: float
    height: float


PAPER_SIZES = {"a4": PaperSize("A4", 595.3, 841.9), "letter": PaperSize("Letter", 612, 792)}


@dataclass(frozen=True)
class ReportOptions:
    """With no `title`, a report of one analysis takes its name."""

    title: str = ""
    form: str = "full"
    paper: str = "a4"
    house: HouseStyle = NO_HOUSE_STYLE
    notes: bool = True  # whether the user's own go in
