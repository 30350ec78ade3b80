"""The brief, the paper and the full report: what each holds, and on how many pages."""

import re
from dataclasses import replace

import docx
import numpy as np
import pytest
from pptx import Presentation
from pypdf import PdfReader
from scipy import stats

from engine.contract.claims import MISFIT
from engine.contract.finding import Notice
from engine.contract.recipe import Recipe
from engine.project.examples import example, example_names
from engine.reports.brief import brief_of
from engine.reports.chapter import Chapter, optional_views
from engine.reports.guides import guide_to
from engine.reports.options import ReportOptions
from engine.reports.references import Citations
from engine.reports.saving import save_report
from engine.running.batch import compute
from engine.tables.reading import read_table
from engine.tables.table import Table
from main import main
from tests.engine.reports.reading import squeezed
from tests.engine.reports.test_reports import RATE


def chapter_of(recipe):
    finding = compute(recipe)
    return Chapter(recipe, finding, optional_views(finding))


def advice_on(recipe):
    return " ".join(brief_of(chapter_of(recipe)).advice)


def pages_of(folder, *chapters, **options):
    remarks = save_report(chapters, ReportOptions(**options), folder / "report.pdf")
    return [page.extract_text() for page in PdfReader(folder / "report.pdf").pages], remarks


@pytest.fixture(scope="module")
def sign_ups():
    return chapter_of(example("sign-ups"))


def test_the_advice_on_a_rate_has_its_true_median():
    table = Table.from_columns({"successes": [300], "trials": [1000]})
    median = float(re.search(r"Plan on about ([\d.]+)%", advice_on(Recipe("rate", table=table)))[1])
    assert median == pytest.approx(100 * stats.beta(301, 701).median(), abs=0.06)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("bug-free", ["Do not settle"]),  # two to one
        ("rare-disease", ["working answer", "well", "99.81%"]),  # 1 - 0.95 / (0.95 + 499.9)
        ("business-case", ["Launch"]),
        ("one-click-checkout", ["Stop showing One click"]),
        ("radio-campaign", ["7 Sep 2026"]),
        ("shop-sales", ["look first at price and promotion."]),  # the temperature does nothing
        ("subscriptions", ["look first at plan and seats."]),  # nor does the channel
    ],
)
def test_the_advice_names_what_was_found(name, words, kernels):
    said = advice_on(example(name))
    assert all(each in said for each in words), said


def test_a_weekly_pattern_is_no_change_to_look_into():
    days = np.arange(140)
    counts = np.random.default_rng(1).poisson(np.where(days % 7 < 5, 100, 40))
    dates = (np.datetime64("2026-01-05") + days).astype(str).tolist()
    chapter = chapter_of(Recipe("changepoint", table=Table.from_columns({"time": dates, "value": counts})))
    assert [claim.kind for claim in chapter.finding.claims] == ["season"]
    assert "no clear, sudden change" in brief_of(chapter).advice[0]


def test_a_brief_explains_the_terms_on_its_figure(sign_ups):
    assert "Likelihood is what the data alone say" in brief_of(sign_ups).caption
    assert "Likelihood" not in brief_of(replace(sign_ups, featured="Prediction")).caption


def test_a_result_that_is_not_reliable_is_not_to_be_acted_on(sign_ups):
    (said,) = brief_of(replace(sign_ups, finding=replace(sign_ups.finding, claims=[MISFIT]))).advice
    assert said.startswith("Do not act")


def test_the_figure_of_a_long_ranking_has_the_best_and_the_worst():
    successes = np.random.default_rng(2).binomial(400, [0.6, 0.05, *[0.3] * 58])
    columns = {"group": ["Best", "Worst", *(f"Shop {at}" for at in range(58))], "successes": successes}
    brief = brief_of(chapter_of(Recipe("ranking", table=Table.from_columns({**columns, "trials": [400] * 60}))))
    names = brief.page.figure.panels[0].y.categories
    assert names[0].startswith("Best") and names[-1].startswith("Worst")
    assert f"{len(names)} of 60" in brief.caption


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_a_crowded_brief_keeps_to_its_page_and_says_what_was_cut(sign_ups, tmp_path, paper):
    warnings = [Notice(f"Warning {at} " + "is a long one " * 20) for at in range(20)]
    finding = replace(sign_ups.finding, headline="A very long headline " * 30, warnings=warnings)
    crowded = Chapter(replace(sign_ups.recipe, name="Crowded", notes="A note. " * 900), finding)
    (first, second), remarks = pages_of(tmp_path, crowded, sign_ups, form="brief", paper=paper)
    assert "Warning 0" in first and squeezed("more caveats than fit") in squeezed(first)
    assert squeezed(sign_ups.finding.headline) in squeezed(second)
    assert len(remarks) == 1 and "Crowded" in remarks[0]


def test_a_paper_has_its_estimates_on_one_page_and_its_methods_on_the_next(tmp_path, kernels):
    (results, methods), _ = pages_of(tmp_path, chapter_of(example("shop-sales")), form="paper")
    assert "Table 1." in results and "R-hat" in results
    assert "Methods" in methods and "nonlinearity" in methods
    for cited, entry in (("(Hoffman & Gelman, 2014)", "The No-U-Turn Sampler"), ("(Vehtari et al., 2021)", "folding")):
        assert squeezed(cited) in squeezed(methods) and squeezed(entry) in squeezed(methods.partition("References")[2])


def test_every_analysis_has_a_guide_whose_references_exist():
    for analysis in {example(name).analysis for name in example_names()}:
        guide, citations = guide_to(analysis), Citations()
        assert guide.method and guide.limits, analysis
        assert "{" not in citations.filled_in(guide.approach) and citations.references()


def test_a_full_report_has_the_estimates_first_and_one_figure_of_traces(tmp_path, kernels):
    chapter = replace(chapter_of(example("shop-sales")), views=["Effects", "Traces"])
    text = "".join(pages_of(tmp_path, chapter)[0])
    assert text.index("Table 1.") < text.index("Figure 1.")
    assert "continued" not in text and squeezed("the one that mixed worst") in squeezed(text)


@pytest.mark.parametrize(
    ("options", "heading", "inches"),
    [
        ([], "History", 8.27),
        (["--form", "brief"], "What to do", 8.27),
        (["--form", "paper", "--paper", "Letter"], "References", 8.5),
    ],
)
def test_the_command_takes_a_form_and_gives_the_full_one_without(tmp_path, options, heading, inches):
    (tmp_path / "trial.toml").write_text(RATE.replace("[3]", "[3, 4]").replace("[10]", "[10, 10]"))
    assert main(["report", str(tmp_path / "trial.toml"), str(tmp_path / "out.docx"), *options]) == 0
    document = docx.Document(tmp_path / "out.docx")
    assert {each.text for each in document.paragraphs} & {"History", "What to do", "References"} == {heading}
    assert document.sections[0].page_width.inches == pytest.approx(inches, abs=0.01)


def test_the_title_heads_a_brief_in_place_of_a_data_files_name(tmp_path):
    (path := tmp_path / "export_2.csv").write_text("successes,trials\n30,100\n")
    chapter = chapter_of(Recipe("rate", "export_2", data=read_table(path)))
    (page,), _ = pages_of(tmp_path, chapter, form="brief", title="Spring offer")
    assert page.count("Spring offer") == 1 and "export_2" not in page


def test_a_paper_gives_a_straight_lines_slope_once(tmp_path):
    x = np.arange(30.0)
    rows = Table.from_columns({"x": x, "y": 2 * x + np.random.default_rng(0).normal(size=30)})
    recipe = Recipe("regression", "Line", table=rows, columns={"outcome": "y", "predictors": ["x"]})
    (results, *_), _ = pages_of(tmp_path, chapter_of(recipe), form="paper")
    assert "Slope of x" in results and "Average slope" not in results and "Variation explained" in results


def from_file(folder, stem, name=""):
    (path := folder / f"{stem}.csv").write_text("successes,trials\n30,100\n")
    return chapter_of(Recipe("rate", name or stem, data=read_table(path)))


@pytest.mark.parametrize("form", ["brief", "paper", "full"])
def test_among_several_an_unnamed_analysis_is_headed_by_its_question(tmp_path, sign_ups, form):
    unnamed = from_file(tmp_path, "kpi", "kpi 2")
    save_report([sign_ups, unnamed], ReportOptions(form=form), tmp_path / "r.docx")
    paragraphs = docx.Document(tmp_path / "r.docx").paragraphs
    assert [each.text for each in paragraphs if each.style.name == "Heading 1"] == ["Trial sign-ups", unnamed.question]


def test_file_names_tell_apart_only_those_that_share_a_question(tmp_path, sign_ups):
    north, south = from_file(tmp_path, "north"), from_file(tmp_path, "south")
    for others, name in (([sign_ups], north.question), ([south], f"{north.question} (north).")):
        save_report([north, *others], ReportOptions(), tmp_path / "r.pptx")
        shapes = Presentation(tmp_path / "r.pptx").slides[1].shapes
        (foot,) = (each.text_frame for each in shapes if each.name == "Advice and footnote")
        assert foot.paragraphs[-1].runs[0].text.strip() == name
