"""The table of estimates."""

from engine.contract.finding import Page, View
from engine.contract.posterior import Posterior
from engine.figures.sheet import Heading, Sheet
from engine.views.paging import SEARCHED_FROM, rows_on_demand
from engine.views.summary import HDI_TIP, MEDIAN_TIP, Summary
from engine.views.tab_names import ESTIMATES
from engine.wording.numbers import PERCENT


def _row(summary: Summary) -> list[str]:
    label, belief, unit = summary.quantity
    moments = ["none" if value is None else summary.write(value) for value in (belief.mean, belief.sd)]
    central = unit.region([belief.eti(summary.interval)], summary.spread)
    return [label, summary.write(summary.median), summary.write_region(), central, *moments]


def estimates(posterior: Posterior, interval: float) -> Sheet:
    level = PERCENT.exact(interval)
    headings = (
        Heading("Quantity", numeric=False),
        Heading("Median", MEDIAN_TIP),
        Heading(f"{level} HDI", HDI_TIP),
        Heading(f"{level} central", "The interval that leaves out equal chances below and above (equal-tailed)."),
        Heading("Mean", "The average over the belief. A belief with very long tails has none."),
        Heading("SD", "The standard deviation: a typical distance between the mean and the true value."),
    )
    listed = list(posterior.marginals.values())
    rows = rows_on_demand(len(listed), lambda at: _row(Summary(listed[at], interval)))
    return Sheet(headings, rows, [quantity.label for quantity in listed] if len(listed) > SEARCHED_FROM else ())


def estimates_view(posterior: Posterior, interval: float) -> View:
    return View(ESTIMATES, lambda _: Page(sheet=estimates(posterior, interval)))
