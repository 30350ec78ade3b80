"""The README, the manual and the help pages: their recipes run, their links lead somewhere, and none is left out."""

import re
import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from PIL import Image

import engine.analyses
from engine.project.help_pages import help_page, help_titles
from engine.project.recipe_file import read_recipe
from engine.running.batch import compute
from engine.running.catalogue import analysis_named, analysis_names
from main import parse_arguments
from scripts import pictures

ROOT = Path(__file__).parent.parent
MANUAL, HELP = (sorted((ROOT / folder).glob("*.md")) for folder in ("docs", "resources/help"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL, *HELP]
ADDING = ROOT / "docs" / "adding-an-analysis.md"
SECTIONS = ["When to use it", "What it assumes", "How to read it", "Method and defaults", "Recipe"]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return [text for named, text in FENCED.findall(page.read_text("utf-8")) if named == language]


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def links(page):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def finding_of(text, folder):
    if data := tomllib.loads(text).get("data"):
        (folder / data).write_text("when,shop,amount\n2026-01-05,North,3\n2026-01-13,East,4\n2026-01-18,North,5\n")
    (folder / "recipe.toml").write_text(text, "utf-8")
    return compute(read_recipe(folder / "recipe.toml"))


@pytest.mark.parametrize(
    "text", [pytest.param(text, id=page.name) for page in PAGES if page != ADDING for text in blocks(page, "toml")]
)
def test_a_recipe_gives_a_reliable_finding_with_no_warning(text, tmp_path, kernels):
    finding = finding_of(text, tmp_path)
    assert finding.headline and (finding.rows_used or finding.simulated)
    assert [warning.text for warning in finding.warnings] == []


def test_the_analysis_that_the_manual_adds_works(tmp_path, monkeypatch, request, kernels):
    (tmp_path / "limit.py").write_text(*blocks(ADDING, "python"), "utf-8")
    monkeypatch.setattr(engine.analyses, "__path__", [*engine.analyses.__path__, str(tmp_path)])
    analysis_names.cache_clear()
    request.addfinalizer(analysis_names.cache_clear)
    request.addfinalizer(lambda: sys.modules.pop("engine.analyses.limit", None))
    finding = finding_of(*blocks(ADDING, "toml"), tmp_path)
    assert finding.posterior.named["limit"].belief.median == pytest.approx(60 * 2**0.25)
    assert [view.name for view in finding.views] == ["Belief", "Table", "Decide"]
    assert finding.view("Belief").build({}).figure
    (offer,) = finding.offers
    opened = compute(offer.recipe())
    assert opened.posterior.named["limit"].belief.median == pytest.approx(60 * 2**0.25, rel=0.05)


@every_page
def test_links_lead_to_a_file_and_a_heading(page):
    for link in (link for link in links(page) if "://" not in link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@every_page
def test_the_paths_and_commands_that_are_named_exist(page):
    paths = re.findall(r"`((?:engine|gui|tests|scripts|resources|docs)/[a-z0-9_./-]*)`", prose(page))
    assert [path for path in paths if not (ROOT / path).exists() and path != "engine/analyses/limit.py"] == []
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("priorwise "):
            assert parse_arguments(shlex.split(line, comments=True)[1:]).function


def test_the_readme_leads_to_every_page_of_the_manual():
    assert {ROOT / link for link in links(ROOT / "README.md")} >= set(MANUAL)


def test_the_architecture_names_every_package():
    packages = [path.parent.name for top in ("engine", "gui") for path in (ROOT / top).glob("*/**/__init__.py")]
    text = prose(ROOT / "docs" / "architecture.md")
    assert [name for name in packages if not re.search(rf"`{name}/?`", text)] == []


@pytest.mark.parametrize("name", analysis_names())
def test_an_analysis_has_a_help_page_that_the_manual_lists(name):
    analysis, page = analysis_named(name), ROOT / "resources" / "help" / f"{name}.md"
    assert help_titles()[name] == analysis.title
    assert re.findall(r"^## (.*)", prose(page), re.MULTILINE) == SECTIONS
    assert {tomllib.loads(text)["analysis"] for text in blocks(page, "toml")} == {name}
    row = f"| {analysis.question} | [{analysis.title}](../resources/help/{name}.md) |"
    assert row in prose(ROOT / "docs" / "analyses.md")


@pytest.mark.parametrize("page", HELP, ids=lambda page: page.name)
def test_help_links_only_to_help_and_shows_no_key_before_the_recipe(page):
    assert {page.stem, *(link.removesuffix(".md") for link in links(page))} <= set(help_titles())
    words = "" if page.stem == "language" else help_page(page.stem).partition("## Recipe")[0]  # that is all model text
    if page.stem == "custom":  # its user types model text
        words = re.sub(r"^\| `.*", "", words, flags=re.MULTILINE)
    typed = re.findall(r"`([^`]*)`", words)
    assert [text for text in typed if not re.fullmatch(r"[A-Z]\w*\(.*\)|[*_]", text)] == []  # a distribution, a mark
    assert not re.search(r"[a-z]_[a-z]", words)


def test_the_script_makes_every_picture_that_is_shown_and_no_other(tmp_path):
    shown = {Path(link).name for page in PAGES for link in links(page) if link.endswith(".png")}
    assert shown == set(pictures.PICTURES) == {path.name for path in pictures.FOLDER.glob("*.png")}
    pictures.make("comparison.png", tmp_path)
    with Image.open(tmp_path / "comparison.png") as made:
        assert made.size == (1280, 720) and len(made.getcolors()) > 100
