"""Custom models with lags, states, curves and empty outcomes: what they say, and that every tab works."""

from functools import cache

import numpy as np
import pytest
from scipy import stats

from engine.analyses.custom.analysis import ANALYSIS
from engine.checks.bridge import evidence
from engine.checks.work import finish
from engine.contract.finding import Pick
from engine.contract.recipe import Recipe
from engine.running.batch import compute
from engine.tables.table import Table
from tests.engine.analyses.test_model_views import mark

pytestmark = [pytest.mark.usefixtures("kernels"), pytest.mark.filterwarnings("error::RuntimeWarning")]

RANDOM = np.random.default_rng(1)
X = np.linspace(0, 6, 30).round(1)
WAVE = (3 * np.sin(X) + RANDOM.normal(0, 0.5, 30)).round(2).tolist()
DAYS = (np.datetime64("2026-03-01") + np.arange(30)).astype(str).tolist()
GAPPED = [*WAVE[:9], None, *WAVE[10:26], None, None, None, None]
SWITCHING = RANDOM.normal(4 * (np.arange(30) // 10 == 1), 0.5).tolist()
NOISE = "noise ~ HalfNormal(1); "
MODELS = {
    "walk": (
        NOISE
        + "step ~ HalfNormal(1); level[row] ~ Normal(previous(level[row], 0), step); y ~ Normal(level[row], noise)",
        {"day": DAYS, "y": GAPPED},
    ),
    "lags": (
        NOISE + "b ~ Normal(0, 1); expected = b * previous(y, by=g); y ~ Normal(expected, noise)",
        {"g": ["A", "B"] * 15, "y": GAPPED},
    ),
    "states": (
        "stay ~ Beta(8, 2); high[row] ~ Bernoulli(previous(where(high[row], stay, 1 - stay), 0.5)); "
        "y ~ Normal(4 * high[row], 0.5)",
        {"y": SWITCHING},
    ),
    "curve": (
        "size ~ LogNormal(1, 0.3); f[day] ~ GaussianProcess(0, size, 7); y ~ Normal(f[day], 0.5)",
        {"day": DAYS, "y": GAPPED},
    ),
    "line": (
        "b ~ Flat(); y ~ Normal(b * x, 2, censored_below=y < 0)",
        {"x": [1, 2, 2, 3, None], "y": [1, 5, 3, None, None]},
    ),
    "correlated": (
        "a[g] ~ Normal(0, 1); b[g] ~ Normal(0, 1); c[g] ~ Normal(0, 1); r ~ Correlated(a, b, c); "
        "y ~ Ordinal(a[g] + b[g] * x + c[g], 0, 1)",
        {"g": list("ABC") * 10, "x": X, "y": [1, 2, 3, 3, 1] * 6},
    ),
}


def recipe_of(name):
    text, columns = MODELS[name]
    return Recipe("custom", data=Table.from_columns(columns), options={"model": text.replace("; ", "\n")})


@cache
def found(name):
    return compute(recipe_of(name))


def page(name, tab, **picks):
    return next(view for view in found(name).views if view.name == tab).build(picks)


@pytest.mark.parametrize("name", MODELS)
def test_every_tab_and_every_choice_in_it_can_be_shown(name):
    assert found(name).sampling.converged and not found(name).claims
    for view in found(name).views:
        for control in view.build({}).controls if view.name not in ("Diagnostics", "Traces", "Belief") else ():
            for choice in control.choices[:3] if isinstance(control, Pick) else ():
                shown = view.build({control.key: choice})
                assert shown.figure or shown.sheet or shown.caption


@pytest.mark.parametrize(
    ("name", "words", "plots"),
    [
        ("walk", "Each row's level depends on earlier rows. It predicts y in five empty rows.", "noise step level"),
        ("lags", "Two unknowns; y is observed. Each row depends on earlier rows of the same g.", "noise b"),
        ("curve", "(25 in f); y is observed. The values of f lie on a smooth curve along day.", "size f"),
        ("correlated", "The values of a, b and c may be correlated.", "a b c r"),
    ],
)
def test_the_editor_says_what_ties_the_rows_together_and_plots_the_priors_that_were_written(name, words, plots):
    said, figure = ANALYSIS.outline(ANALYSIS.check(recipe_of(name)))[:2]
    assert words in said
    assert [panel.title for panel in figure.panels] == plots.split()


def test_an_empty_outcome_gets_the_prediction_of_a_regression():
    shown = page("line", "Predictions")
    low, high = stats.norm(3 * 17 / 9, np.sqrt(4 + 9 * 4 / 9)).interval(0.95)
    interval = mark(shown, "intervals")
    assert [*interval.y0, *interval.y1] == pytest.approx([low, high], abs=0.5)
    assert [row[:2] for row in shown.sheet.rows] == [["4", "3"]] and "cannot say for 1 more" in shown.caption


def test_a_forecast_leads_and_is_drawn_as_a_band_over_the_dates():
    assert found("walk").views[0].name == "Predictions" and "on 30 Mar 2026" in found("walk").headline
    shown = page("walk", "Predictions")
    band = mark(shown, "band 0")
    assert shown.figure.panels[0].x.dates and len(band.x) == 4 and len(shown.sheet.rows) == 5
    assert band.high[-1] - band.low[-1] > band.high[0] - band.low[0]


def test_a_curve_is_drawn_through_its_data():
    assert found("curve").views[0].name == "By row"
    curve = mark(page("curve", "By row"), "estimate 0")
    assert abs(curve.y - 3 * np.sin(np.delete(X[:26], 9))).mean() < 0.3


def test_hidden_states_are_drawn_and_counted_as_chances():
    assert found("states").headline == "In this model, high holds in about 10 of the 30 rows."
    assert mark(page("states", "By row"), "estimate 0").y == pytest.approx(np.repeat([0, 1, 0], 10), abs=0.01)


def test_the_evidence_of_a_curve_is_its_marginal_likelihood():
    days = np.flatnonzero([y is not None for y in GAPPED])
    correlations = np.exp(-((days - days[:, None]) ** 2) / 98)
    sizes = stats.lognorm(0.3, scale=np.e).ppf((np.arange(200) + 0.5) / 200)
    normals = (stats.multivariate_normal(cov=size**2 * correlations + 0.25 * np.eye(25)) for size in sizes)
    expected = np.log(np.mean([normal.pdf(np.array(GAPPED)[days].astype(float)) for normal in normals]))
    assert finish(evidence(found("curve").sampled, found("curve").sampling)).log == pytest.approx(expected, abs=0.05)


def test_a_walk_is_told_by_its_dates_though_a_row_is_skipped():
    days = np.datetime64("2026-03-01") + np.arange(6)
    table = Table.from_columns({"day": days, "x": [None, 1, 1, 1, 1, 1], "y": [1, 2, 3, 4, 5, 6.0]})
    model = "level[row] ~ Normal(previous(level[row], 0), 2)\ny ~ Normal(level[row], x)"
    headline = compute(Recipe("custom", data=table, options={"model": model})).headline
    assert "(2 Mar 2026) to" in headline and headline.endswith("(6 Mar 2026).")
