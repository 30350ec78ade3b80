import re
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal, stats

from engine.analyses.custom.analysis import ANALYSIS
from engine.analyses.custom.prior_plots import prior_plots
from engine.contract.recipe import Recipe
from engine.mcmc.mixing import autocorrelation, rank_shares
from engine.mcmc.walk import BEST_WIDTH, WIDTHS
from engine.model.build import build_model
from engine.project.examples import example
from engine.running.batch import compute
from engine.tables.table import Table
from engine.views.diagnostics import diagnostics_view
from engine.views.watching import walk_from

pytestmark = [pytest.mark.usefixtures("kernels"), pytest.mark.filterwarnings("error::RuntimeWarning")]


def fitted(model, **columns):
    return compute(Recipe("custom", data=Table.from_columns(columns) if columns else None, options={"model": model}))


def mark(page, key, panel=0):
    return next(each for each in page.figure.panels[panel].marks if each.key == key)


@pytest.fixture(scope="module")
def many_groups():
    """Each group's posterior is Normal(y / 2, √½)."""
    y = np.linspace(-6, 6, 120)
    return y, fitted("a[g] ~ Normal(0, 1)\ny ~ Normal(a[g], 1)", g=[f"g{at}" for at in range(120)], y=y)


def test_autocorrelation_is_that_of_an_autoregression():
    chains = signal.lfilter([1], [1, -0.8], np.random.default_rng(1).normal(size=(2, 50_000)))
    assert_allclose(autocorrelation(1e9 + chains, 10), [0.8 ** np.arange(11)] * 2, atol=0.03)
    assert (autocorrelation(np.full((1, 20), 3.0), 5) == 1).all()


def test_ranks_are_level_for_like_chains_even_with_ties_and_not_for_a_chain_apart():
    draws = np.random.default_rng(1).poisson(1, (4, 5000)).astype(float)
    assert_allclose(rank_shares(draws, 4), 0.25, atol=0.025)
    draws[0] += 100
    assert_allclose(rank_shares(draws, 4)[0], [0, 0, 0, 1])


def test_pair_plots_mark_the_draws_that_diverged_and_lead_with_the_suspect():
    found = fitted("a ~ Normal(0, 1)\nb ~ HalfNormal(1)")
    run = found.sampling
    lost = run.draws("b") < 0.02
    page = diagnostics_view(replace(run, divergent=lost), found.posterior).build({"check": "Pair plots"})
    assert page.figure.panels[0].y.label == "b" and f"{lost.sum()} divergences" in page.caption
    assert_allclose([mark(page, "divergences").x, mark(page, "divergences").y], run.values[:, lost])


def test_the_forest_has_each_groups_interval_in_order(many_groups):
    y, found = many_groups
    page = found.view("Groups").build({"sorted": False})
    assert_allclose(mark(page, "estimates").x, y / 2, atol=0.12)
    assert np.mean(mark(page, "intervals").x1 - mark(page, "intervals").x0) == pytest.approx(2.77, abs=0.05)
    top = found.view("Groups").build({"rows": "1 to 16"}).figure.panels[0]
    assert len(top.y.categories) == 16 and all(int(label[1:]) > 98 for label in top.y.categories)
    assert top.readout(0, 0).startswith(f"{top.y.categories[0]}\n")


def test_a_long_list_reads_in_two_short_sentences_and_can_be_searched():
    y = np.linspace(-3, 3, 120)
    found = fitted("a[g] ~ Normal(0, 2)\ny ~ Normal(a[g], 0.5)", g=[f"g{at}" for at in range(120)], y=y)
    assert re.fullmatch(r"In this model, a runs from about −[23]\.\d \(g\d\) to [23]\.\d \(g11\d\)\.", found.headline)
    assert len(found.detail) < 130
    for view in ("Table", "Diagnostics"):
        sheet = found.view(view).build({}).sheet
        assert len(sheet.rows) == 120 and sheet.rows[119][0] == sheet.names[119] == "a[g119]"


def test_two_peaks_are_both_named_rather_than_the_median_between_them():
    found = fitted("side ~ Bernoulli(0.5)\nz ~ Normal(0, 1)\nx = z + 20 * side")
    assert re.search(r"x is about (0|−?0\.[01]\d*) or (19\.[89]|20\.[012]),", found.headline)
    assert_allclose(found.posterior.named["x"].belief.hdi(0.95), [(-1.96, 1.96), (18.04, 21.96)], atol=0.25)


@pytest.mark.parametrize(
    ("model", "lead"),
    [
        ("c = 2 * pi\nidle ~ Normal(0, 1)\ns ~ HalfNormal(1)\nm ~ Normal(0, c)\ny ~ Normal(m, s)", "m"),
        ("a ~ Normal(0, 9)\nb ~ Normal(0, 9)\ny ~ Normal(a + x * b, 1)", "b"),
        ("a ~ Normal(0, 9)\nb ~ Normal(0, 9)\nroot = -a / b\ny ~ Normal(a + x * b, 1)", "root"),
        ("m ~ Normal(0, 9)\nt ~ HalfNormal(1)\nz[row] ~ Normal(0, 1)\ny ~ Normal(m + t * z[row], 1)", "m"),
        ("m ~ Normal(0, 9)\nkept ~ Uniform(-1, 1)\ny ~ Normal(m + kept * (previous(y) - m), 1)", "kept"),
        ("a ~ Normal(0, 9)\nb ~ Normal(0, 9)\nown[row] ~ Normal(b, 1)\ny ~ Normal(a + own[row] * x, 1)", "b"),
        ("m ~ Normal(0, 9)\nidle ~ Normal(0, 1)\ntwice = 2 * idle\ny ~ Normal(m, 1)", "m"),
    ],
)
def test_the_headline_is_about_what_matters_and_never_a_constant_or_an_idle_unknown(model, lead):
    assert fitted(model, x=[1, 2, 3], y=[2.1, 2.9, 4.2]).headline.startswith(f"In this model, {lead} is about")


def test_a_yes_or_no_is_a_chance_and_a_constant_has_no_density_or_trace():
    found = fitted("hit = 0.9\nsmoke ~ Bernoulli(0.2)\nalarm ~ Bernoulli(where(smoke, hit, 0.1))", alarm=[1])
    percent = re.fullmatch(r"In this model, the chance of smoke is (\d+)%\.", found.headline)[1]
    assert int(percent) == pytest.approx(100 * 0.18 / (0.18 + 0.08), abs=3)
    assert [len(found.view(view).build({}).figure.panels) for view in ("Belief", "Traces")] == [1, 2]
    assert found.posterior.named["hit"].belief.median == 0.9


def test_a_headline_that_the_model_does_not_have_is_pointed_out():
    found = compute(Recipe("custom", options={"model": "level ~ Normal(0, 1)", "headline": "levle"}))
    assert 'Did you mean "level"' in found.warnings[0].text and "level is about" in found.headline


def test_a_whole_number_that_hardly_varies_shows_few_digits():
    row = fitted("k ~ Binomial(3, 0.03)").view("Table").build({}).sheet.rows[0]
    assert row[1:3] == ["0", "0 to 1"] and re.fullmatch(r"0\.\d\d 0\.\d\d", " ".join(row[4:]))


def test_the_band_of_a_line_is_that_of_least_squares():
    x = np.linspace(0, 10, 30)
    y = 2 + x + np.random.default_rng(4).normal(size=30)
    page = fitted("a ~ Flat()\nb ~ Flat()\nfit = a + b * x\ny ~ Normal(fit, 1)", x=x, y=y).view("By row").build({})
    centre, error = np.polyval(np.polyfit(x, y, 1), x), np.sqrt(1 / 30 + (x - 5) ** 2 / ((x - 5) ** 2).sum())
    band = mark(page, "band 0")
    assert_allclose([band.low, band.high], [centre - 1.96 * error, centre + 1.96 * error], atol=0.1)
    assert_allclose(mark(page, "data").y, y)


def test_data_share_an_axis_only_with_a_definition_on_their_scale():
    model = "b ~ Normal(0, 1)\neta = b * x\np = invlogit(eta)\nk ~ Binomial(n, p)"
    view = fitted(model, x=[-1, 0, 2], n=[10, 20, 10], k=[2, 10, 9]).view("By row")
    assert_allclose(mark(view.build({"definition": "p"}), "data").y, [0.2, 0.5, 0.9])
    assert_allclose(mark(view.build({"definition": "eta"}), "data", panel=1).y, [2, 10, 9])


def test_a_group_has_a_band_of_its_own():
    recipe = example("shop-discounts")
    columns = recipe.observations.to_columns()
    page = compute(recipe).view("By row").build({"within": "shop Carlisle"})
    assert mark(page, "data").y.tolist() == [
        y for y, at in zip(columns["sales"], columns["shop"], strict=True) if at == "Carlisle"
    ]
    assert (np.diff(mark(page, "estimate 0").y) > 0).all()


def test_the_outline_counts_unknowns_and_draws_each_prior():
    table = Table.from_columns({"g": ["a", "b"], "y": [1.5, 2.5]})
    text = "m ~ Normal(3, 4)\nu[g] ~ Normal(m, 3)\nf ~ Flat()\nv ~ Normal(f, 1)\ny ~ Normal(u[g] + v, 1)"
    words, figure = ANALYSIS.outline(build_model(text, table))
    assert words == "Five unknowns (2 in u); y is observed."
    stated, averaged, _, undefined = (panel.marks[-1] for panel in figure.panels)
    assert_allclose(stated.y, stats.norm.pdf(stated.x, 3, 4))
    assert_allclose(averaged.y, stats.norm.pdf(averaged.x, 3, 5), atol=0.01)
    assert undefined.texts == ["no limits"]


@pytest.mark.parametrize(
    ("model", "truth"),
    [
        ("x ~ Gamma(3, 2)", stats.gamma(3, scale=0.5)),
        ("x ~ Poisson(4)", stats.poisson(4)),
        ("m ~ Normal(0, 3)\nx ~ Normal(m, 4)", stats.norm(0, 5)),
    ],
)
def test_the_watched_walk_finds_the_posterior(model, truth):
    found = fitted(model)
    steps = walk_from(found.sampled, found.sampling, "x").steps(3000)
    path = np.array([step.state["x"][BEST_WIDTH] for step in steps])
    assert (path.mean(), path.std()) == pytest.approx((truth.mean(), truth.std()), abs=0.18 * truth.std())


def test_among_many_unknowns_the_walk_finds_one_given_the_others(many_groups):
    y, found = many_groups
    watch = found.view("Watch it sample").build
    page = watch({watch({}).controls[0].key: 800})
    bars, target = mark(page, "histogram", panel=2), mark(page, "target", panel=2)
    assert np.average(bars.positions, weights=bars.lengths) == pytest.approx(y[0] / 2, abs=0.2)
    assert_allclose(target.y, 800 * np.diff(bars.positions)[0] * stats.norm.pdf(target.x, y[0] / 2, 0.5**0.5), atol=0.1)
    assert "hold still" in page.caption


def test_each_watched_step_follows_the_rule_and_wider_proposals_are_accepted_less():
    found = fitted("x ~ Normal(1e6, 0.001)")
    steps = walk_from(found.sampled, found.sampling, "x").steps(1500)
    here, there = np.array([(step.state["x"], step.proposal) for step in steps]).transpose(1, 0, 2)
    logs = stats.norm.logpdf([there, here], 1e6, 0.001)
    accepted = np.log([[step.luck] for step in steps]) < logs[0] - logs[1]
    assert (here[1:] == np.where(accepted, there, here)[:-1]).all()
    assert_allclose(accepted.mean(axis=0), 2 / np.pi * np.arctan(2 / WIDTHS), atol=0.05)  # Gelman and others, 1996


@pytest.mark.parametrize(
    "model",
    [
        "x ~ Bernoulli(0.9999)",
        "x ~ Cauchy(0, 1e9)\nc = 4",
        "x ~ Beta(0.05, 0.05)",
        "x ~ DiscreteUniform(0, 1e9)\ny ~ Uniform(0, x + 1)",
        "x ~ Normal(0, 1)\nroot = sqrt(x)",
        "x ~ 0.3 * Normal(-3, 1) + 0.7 * Normal(3, 1)\nk ~ Poisson(1e6)",
    ],
)
def test_every_view_can_be_drawn_for_awkward_beliefs(model):
    found = fitted(model)
    choices = [{"check": check} for check in ("Rank plots", "Autocorrelation", "Pair plots")]
    pages = [found.view("Diagnostics").build(picks) for picks in choices]
    watch = found.view("Watch it sample").build
    pages += [watch({watch({}).controls[0].key: 40, "width": width}) for width in (0, 8)]
    figures = [ANALYSIS.outline(found.sampled).priors, found.view("Belief").build({}).figure]
    for figure in figures + [page.figure for page in pages if page.figure]:
        for _, _, panel in figure.placed():
            assert np.isfinite([panel.x.low, panel.x.high, panel.y.low, panel.y.high]).all()
            assert panel.x.low != panel.x.high and panel.y.low != panel.y.high
    assert not re.search(r"\b(nan|inf|undefined)\b", " ".join([found.headline, *(page.caption for page in pages)]))


@pytest.mark.parametrize(("scale", "contradicted"), [(1, False), (1e-6, False), (1e4, True)])
def test_priors_in_the_wrong_units_draw_a_warning(scale, contradicted):
    text = "level ~ Normal(0, 10)\nnoise ~ HalfNormal(5)\ny ~ Normal(level, noise)"
    found = fitted(text, y=scale * np.linspace(1, 9, 30))
    assert any("your prior on “level” and “noise”" in each.text for each in found.warnings) == contradicted
    assert bool(found.warnings) == contradicted


def test_the_preview_of_many_rows_keeps_their_shape_and_their_extremes():
    y = np.append(np.random.default_rng(1).normal(size=5000), 9)
    (dots,) = fitted("a ~ Normal(0, 1)\ny ~ Normal(a, 1)", y=y).preview().panels[0].marks
    assert stats.kstest(dots.y, stats.norm.cdf).pvalue > 0.001 and (dots.x[-1], dots.y[-1]) == (5001, 9)


def test_a_flat_prior_is_not_drawn_as_if_it_had_ends():
    model = build_model("a ~ Flat()\ny ~ Normal(a, 1)", Table.from_columns({"y": [1, 2]}))
    (panel,) = prior_plots(model).panels
    assert panel.x.hidden and panel.marks[0].texts == ["no limits"]


def test_key_figures_name_a_member_of_a_family_in_words():
    found = fitted("base[shop] ~ Normal(0, 100)\ny ~ Normal(base[shop], 1)", shop=["Ashford", "Bath"], y=[10, 20])
    assert [figure.label for figure in found.key_figures] == ["base for Ashford", "base for Bath"]
    assert [float(figure.value) for figure in found.key_figures] == pytest.approx([10, 20], abs=0.2)
