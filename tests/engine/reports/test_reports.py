import base64
import csv
import re
from dataclasses import replace

import docx
import pytest
from bs4 import BeautifulSoup
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath
from pypdf import PdfReader
from scipy import stats

from engine import VERSION
from engine.contract.finding import Finding, Page, View
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.figures.printing.fonts import family_for
from engine.figures.sheet import Heading, Sheet
from engine.formulas.keys import Key
from engine.project.document import Document
from engine.project.project import Project
from engine.project.project_file import write_project
from engine.reports.cells import cells_clipping
from engine.reports.chapter import Chapter
from engine.reports.contents import MOST_ROWS, tables
from engine.reports.draws import write_draws
from engine.reports.excerpt import excerpt
from engine.reports.guides import guide_to
from engine.reports.methods import caution, methods
from engine.reports.options import ReportOptions
from engine.reports.saving import DOCUMENT_FORMATS, save_report
from engine.reports.summaries import write_summaries
from engine.running.batch import compute
from engine.tables.table import Table
from engine.views.paging import PART, some_of
from main import main
from tests.engine.reports.reading import squeezed, text_of

RATE = 'analysis = "rate"\nname = "Trial"\n[table]\nsuccesses = [3]\ntrials = [10]\n'
AWKWARD = "=1+1 <b>A</b> $5 & up #x *y* {{7}} @z"


def rate(**changes):
    return Recipe("rate", table=Table.from_columns({"successes": [3, None], "trials": [10, 4]}), **changes)


def reported(recipe, finding, path, views=("Belief",)):
    save_report([Chapter(recipe, finding, views)], ReportOptions(), path)
    return path.read_bytes()


@pytest.fixture(scope="module")
def sampled(kernels):
    return compute(rate(options={"sampler": "nuts", "seed": 77, "chains": 3}))


@pytest.fixture
def recipe_file(tmp_path):
    (tmp_path / "rate.toml").write_text(RATE)
    return str(tmp_path / "rate.toml")


@pytest.mark.parametrize("ending", DOCUMENT_FORMATS)
def test_a_report_has_the_true_numbers_and_literal_text(tmp_path, ending):
    label = AWKWARD + " 東京" * bool(family_for("東"))
    recipe = rate(name=f"Name {label}", notes=f"First\x0b {label}\n\nSecond", words={"outcome": label})
    text = text_of(reported(recipe, compute(recipe), tmp_path / f"r.{ending}"), ending)
    posterior = stats.beta(4, 8)
    central = f"{posterior.ppf(0.025):.0%} to {posterior.ppf(0.975):.0%}"
    for words in (f"Name {label}", f"First {label}", f"The {label} rate is about {posterior.median():.0%}", central):
        assert squeezed(words) in text
    for words in (
        "How often does it happen?",
        "Warning: Left out 1 row",
        "1 row used, 1 skipped",
        "Beta(1, 1)",
        VERSION,
    ):
        assert squeezed(words) in text


def test_figures_have_alt_text_and_the_page_needs_nothing_else(tmp_path):
    finding = compute(rate())
    page = BeautifulSoup(reported(rate(), finding, tmp_path / "r.html"), "html.parser")
    assert finding.headline in page.img["alt"] and page.img["src"].startswith("data:")
    assert not page.select("script, link, [href]")
    reported(rate(), finding, tmp_path / "r.docx")
    assert docx.Document(tmp_path / "r.docx").inline_shapes[0]._inline.docPr.get("descr") == page.img["alt"]
    reported(rate(), finding, tmp_path / "r.pdf")
    pdf = PdfReader(tmp_path / "r.pdf")
    parts = [pdf.get_object(number) for number in range(1, pdf.trailer["/Size"])]
    assert page.img["alt"] in [part.get("/Alt") for part in parts if isinstance(part, dict)]


def test_the_methods_of_a_run_let_it_be_repeated(sampled):
    text = methods(sampled)
    for words in ("Binomial", "NUTS", "3 chains", "seed 77", "R-hat", "no divergent", "95% highest-density", VERSION):
        assert words in text
    assert caution(sampled) == ""


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"problems": ("The chains disagree.",)}, "Not reliable"),
        ({"state": "stopped"}, "stopped early"),
        ({"state": "sampling"}, "Provisional"),
    ],
)
def test_a_doubtful_run_says_so_on_every_figure_and_export(sampled, tmp_path, changes, words):
    finding = replace(sampled, sampling=replace(sampled.sampling, **changes))
    page = BeautifulSoup(reported(rate(), finding, tmp_path / "r.html", ["Belief", "Traces"]), "html.parser")
    pictures = [text_of(base64.b64decode(image["src"].partition(",")[2]), "svg") for image in page.select("img")]
    assert len(pictures) == 2 and all(squeezed(words) in picture for picture in pictures)
    assert words in page.caption.text and words in methods(finding)
    write_summaries(finding, tmp_path / "s.csv")
    assert words in (tmp_path / "s.csv").read_text("utf-8")


def test_a_view_that_cannot_be_built_is_left_out_and_named(tmp_path):
    def refuse(_):
        raise InputError("A payoff is missing.")

    finding = Finding("Yes.", views=[View("Decide", refuse), View("Empty", lambda _: Page())])
    (remark,) = save_report([Chapter(rate(), finding, ["Decide", "Empty"])], ReportOptions(), tmp_path / "r.html")
    assert "Decide" in remark and "A payoff is missing." in remark


def test_a_wide_and_long_table_is_split_and_says_where_it_ends():
    sheet = Sheet([Heading(str(at)) for at in range(20)], [[f"Cell {at}" for at in range(20)]] * (MOST_ROWS + 1))
    parts = list(tables(sheet, "Table 1."))
    assert [cell for part in parts for cell in part.rows[0][1:]] == sheet.rows[0][1:]
    assert len(parts) > 1 and all(part.headings[0] == "0" for part in parts)
    assert "1,000 of 1,001 rows" in parts[0].caption


def test_cells_paste_as_numbers_or_text_and_never_as_formulas():
    row = ["−1,234.5", "27.8%", "+3", "=1+1", "@SUM(A1)", "−3 to 5", "a\tb", "<b>A</b>"]
    assert cells_clipping([row]).text == "-1234.5\t27.8%\t3\t'=1+1\t'@SUM(A1)\t−3 to 5\ta b\t<b>A</b>\n"
    assert cells_clipping([row], ",").text.startswith("-1234,5\t27,8%")
    assert BeautifulSoup(cells_clipping([row]).html, "html.parser").select("td")[-1].text == "<b>A</b>"


def test_a_copied_finding_has_its_figure_and_a_plain_alternative():
    finding = compute(rate(words={"outcome": AWKWARD}))
    clipping = excerpt(finding, finding.views[0].build({}), "rate")
    page = BeautifulSoup(clipping.html, "html.parser")
    assert page.img["src"].startswith("data:image/png") and not page.select("b")
    for text in (page.get_text(), clipping.text):
        assert finding.headline in text and finding.key_figures[0].value in text and "closed form" in text
        assert text.index(guide_to("rate").method) < text.index("For specialists") < text.index("Binomial")


def test_summaries_hold_full_precision_and_no_formula(tmp_path):
    write_summaries(compute(rate(words={"outcome": "=東京"}, options={"threshold": 0.5})), tmp_path / "s.csv")
    first, *values = csv.DictReader((tmp_path / "s.csv").read_text("utf-8-sig").splitlines())
    assert first["label"] == "'=東京 rate"
    assert float(first["eti_low"]) == pytest.approx(stats.beta(4, 8).ppf(0.025), rel=1e-9)
    assert pytest.approx(stats.beta(4, 8).sf(0.5)) in [float(row["value"]) for row in values]


def test_a_quantity_called_draw_does_not_clash_with_the_index(tmp_path):
    finding = compute(rate())
    write_draws(
        rate(),
        replace(finding, posterior=Posterior({Key("draw"): finding.posterior.named["rate"]})),
        tmp_path / "d.csv",
    )
    assert (tmp_path / "d.csv").read_text().splitlines()[0] == "chain,draw,draw_"


def test_a_cancelled_report_leaves_the_old_file_whole(tmp_path):
    def cancel(share, _):
        if share == 1:
            raise KeyboardInterrupt

    (tmp_path / "r.html").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        save_report([Chapter(rate(), compute(rate()), [])], ReportOptions(), tmp_path / "r.html", cancel)
    assert (tmp_path / "r.html").read_text() == "old"


@pytest.mark.parametrize(
    ("command", "name", "start"),
    [
        ("figure", "a.PNG", b"\x89PNG"),
        ("figure", "a.svg", b"<?xml"),
        ("figure", "a.pdf", b"%PDF"),
        ("report", "a.docx", b"PK"),
    ],
)
def test_the_commands_write_what_the_name_asks_for(recipe_file, tmp_path, command, name, start):
    assert main([command, recipe_file, str(tmp_path / name), "--tab", "belief"]) == 0
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("command", "name", "options", "words"),
    [
        ("figure", "a.jpg", [], ".png, .svg or .pdf"),
        ("report", "a.toml", [], ".docx"),
        ("figure", "a.png", ["--tab", "Beleif"], '"Belief"'),
        ("report", "a.pdf", ["--tab", "Beleif"], '"Belief"'),
        ("figure", "a.png", ["--dpi", "90000"], "600"),
        ("report", "gone/a.html", ["--tab", "Table"], "Cannot write"),
    ],
)
def test_a_slip_in_a_command_exits_2_and_writes_nothing(recipe_file, tmp_path, capsys, command, name, options, words):
    assert main([command, recipe_file, str(tmp_path / name), *options]) == 2
    assert words in capsys.readouterr().err and not (tmp_path / name).exists()


def test_a_project_is_reported_whole_or_one_analysis_at_a_time(tmp_path):
    document = (
        Document().with_recipe(rate(name="Spring")).with_recipe(rate(name="Autumn", priors={"rate": "Beta(9, 1)"}))
    )
    project, out = tmp_path / "Year.priorwise", tmp_path / "r.html"
    write_project(Project(document), project)
    assert main(["report", str(project), str(out), "--tab", "Table"]) == 0
    assert all(name in text_of(out.read_bytes(), "html") for name in ("Year", "Spring", "Autumn"))
    assert main(["report", str(project), str(out), "--tab", "Table", "--analysis", "2"]) == 0
    assert "Beta(9, 1)" in out.read_text("utf-8") and "Spring" not in out.read_text("utf-8")


@pytest.mark.parametrize(("names", "printed"), [("abcde", ["ab", "cd", "e"]), ("abcdefghijklmn", ["cd"])])
def test_a_paged_figure_is_printed_whole_or_says_which_part_it_is(tmp_path, names, printed):
    finding = compute(recipe := rate())
    figure = finding.views[0].build({}).figure

    def build(picks):
        shown, controls = some_of(list(names), picks, 2)
        return Page(figure, caption=f"Holds {''.join(shown)}.", controls=controls)

    chapter = Chapter(recipe, replace(finding, views=[View("Many", build)]), ["Many"], {"Many": {PART: "c and d"}})
    save_report([chapter], ReportOptions(), path := tmp_path / "r.html")
    text = BeautifulSoup(path.read_text("utf-8"), "html.parser").get_text()
    assert re.findall(r"Holds (\w+)", text) == printed
    assert ("Figure 1, continued. Holds cd." if printed[1:] else "Holds cd. Shown: c and d, out of a longer") in text


def test_word_gives_a_short_column_room_for_its_heading_beside_long_text(tmp_path):
    headings = [Heading("Seen", numeric=False), Heading("Estimate", numeric=True), Heading("Why", numeric=False)]
    sheet = Sheet(headings, [["many words " * 20, "5%", "more words " * 20]])
    finding = Finding("Headline", views=[View("Groups", lambda _: Page(sheet=sheet))])
    reported(rate(), finding, path := tmp_path / "r.docx", ["Groups"])
    bold = TextPath((0, 0), "Estimate", 9.5, FontProperties(family="DejaVu Sans", weight="bold"))
    assert docx.Document(path).tables[0].columns[1].width.pt > bold.get_extents().width + 2 * 5.4


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("command", ["figure f.png", "figure f.pdf", "report r.docx", "report r.pdf"])
def test_letters_with_no_font_get_one_message(tmp_path, capsys, monkeypatch, command):
    monkeypatch.setattr(
        "engine.figures.printing.fonts.family_for", lambda letter: None if letter in "東京" else "DejaVu Sans"
    )
    (verb, name), recipe = command.split(), tmp_path / "rate.toml"
    recipe.write_text(f'{RATE}[words]\noutcome = "東京"', "utf-8")
    assert main([verb, str(recipe), str(tmp_path / name)]) == 0
    (message,) = capsys.readouterr().err.splitlines()
    assert "no font for 東 and 京" in message and (tmp_path / name).stat().st_size
