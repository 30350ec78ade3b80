"""The default Bayes factor in the Evidence tab, with how it depends on the size of effect that is expected."""

import math
from dataclasses import replace

import numpy as np

from engine.contract.finding import Page
from engine.exact.default_factor import DEFAULT_SCALE, TTest
from engine.figures.axis import Axis
from engine.figures.figure import Panel
from engine.figures.marks import Band, Curve, Mark, MarkRole, Points, Rule, Texts
from engine.figures.sheet import Sheet
from engine.views.evidence import EvidenceView, Null, from_log, strength
from engine.wording.numbers import plain

_SCALES = np.geomspace(0.02, 1.5, 60)
_USUAL = (0.5, math.sqrt(2))  # the scales that are commonly reported beside the default
_WEAK = math.log10(3)


def robustness_panel(test: TTest, null: Null) -> Panel:
    """The Bayes factor against the scale of the Cauchy prior."""
    powers = np.array([test.log_factor(scale) for scale in _SCALES]) / math.log(10)
    default = test.log_factor() / math.log(10)
    low = min(powers.min(), -1.0)
    high = max(powers.max(), 1.0)
    room = 0.12 * (high - low)
    ends = np.array([0, _SCALES[-1]])
    sides = [f"For {null.name}", f"Against {null.name}"]
    marks: list[Mark] = [
        Band("weak", ends, np.full(2, -_WEAK), np.full(2, _WEAK), role=MarkRole.PRIOR),
        Rule("even", 0, vertical=False, role=MarkRole.FAINT),
        Curve("factor", _SCALES, powers),
        Points("default", np.array([DEFAULT_SCALE]), np.array([default]), 10, label="Default"),
        Texts("sides", np.full(2, 0.02), np.array([low - room, high + room]), sides, (0, 0.5), role=MarkRole.PRIOR),
    ]

    def read(scale: float, _: float) -> str:
        scale = max(scale, _SCALES[0])
        return f"Cauchy scale {plain(scale, 2)}\nBayes factor {from_log(test.log_factor(scale))}"

    across = Axis(0, _SCALES[-1], "Effect expected (Cauchy scale)")
    heights = Axis(low - 2 * room, high + 2 * room, "Bayes factor", powers=True)
    return Panel(across, heights, marks, "Default Bayes factor", read)


def default_verdict(test: TTest, null: Null) -> str:
    log_factor = test.log_factor()
    side = "against" if log_factor > 0 else "for"
    odds = "about even" if abs(log_factor) < 0.1 else f"{from_log(abs(log_factor))} to 1"
    usual = [test.log_factor(scale) for scale in _USUAL]
    steady = all(strength(each) == strength(log_factor) for each in usual)
    holds = "That holds whether" if steady else "That depends on whether"
    return (
        f"By the default Bayes factor, the evidence {side} {null.name} is {strength(log_factor)} ({odds}). "
        f"{holds} you expect a small effect or a large one."
    )


def with_default_factor(view: EvidenceView, test: TTest | None) -> Page:
    """The view's page with the default factor added. It leads where the user has no prior of their own."""
    page = view.page()
    if test is None or view.null is None:
        return page
    assert page.figure is not None
    assert page.sheet is not None
    verdict = default_verdict(test, view.null)
    factor = f"Bayes factor {from_log(test.log_factor())}"
    bayesian, *others = page.sheet.rows
    panels = [robustness_panel(test, view.null), page.figure.panels[-1]]
    if view.log_factor is None:
        rows = [[*bayesian[:-1], f"Default {factor}"], *others]
        caption = verdict
    else:
        rows = [bayesian, ["Default prior", "", "", factor], *others]
        caption = f"{page.figure.description} {verdict}"
    figure = replace(page.figure, panels=panels, description=caption, widths=(1, 1))
    return Page(figure, Sheet(page.sheet.headings, rows), caption)
