"""The contract: every view of every example exports in every form and format, with the result's own numbers."""

import csv
import io
import re
from dataclasses import replace

import pytest
from PIL import Image
from pptx import Presentation
from pypdf import PdfReader

from engine.figures.printing.plate import LEAST_DPI, SIZES, Style
from engine.figures.printing.render import render
from engine.project.examples import example, example_names
from engine.reports import contents, form
from engine.reports.brief import brief_of
from engine.reports.chapter import Chapter, optional_views
from engine.reports.options import ReportOptions
from engine.reports.plates import plate_of
from engine.reports.result import result_object
from engine.reports.saving import DOCUMENT_FORMATS, save_report
from engine.reports.summaries import write_summaries
from engine.running.batch import compute
from tests.engine.reports.reading import squeezed, text_of, tidy_layout, tidy_slide
from tests.engine.reports.test_reports import AWKWARD


def check_figure(finding, name, page):
    plate = plate_of(finding, name, page)
    for size in SIZES.values():
        tidy_layout(plate, Style(size))
    darkest, _ = Image.open(io.BytesIO(render(plate, Style(dpi=LEAST_DPI), "png").data)).convert("L").getextrema()
    assert darkest < 128
    labels = [axis.text for axis in plate.axis_labels()]
    for ending in ("svg", "pdf"):
        text = text_of(render(plate, Style(), ending).data, ending)
        for words in (finding.headline, finding.data, *labels):
            assert squeezed(words) in text, (name, ending)


def check_rounding(shown, value, percent):
    """`shown` must be `value` to as many places as it has."""
    digits = shown.replace("−", "-").replace(",", "").removesuffix("%")
    if re.fullmatch(r"-?[\d.]+", digits):
        places = len(digits.partition(".")[2]) or len(digits.rstrip("0")) - len(digits)
        assert float(digits) == pytest.approx(value * (100 if percent else 1), abs=0.5001 * 10.0**-places)


def check_reports(recipe, finding, pages, folder):
    pages = {view.name: pages[view.name] for view in finding.views if view.for_reports}
    sheets = [page.sheet for page in pages.values() if page.sheet]
    expected = [finding.headline, finding.detail, *(notice.text for notice in finding.warnings)]
    expected += [words for each in finding.key_figures for words in (each.label, each.value, each.range)]
    expected += [cell for sheet in sheets for row in sheet.rows[: contents.MOST_ROWS] for cell in row]
    for ending in DOCUMENT_FORMATS:
        path = folder / f"report.{ending}"
        assert not save_report([Chapter(recipe, finding, optional_views(finding))], ReportOptions(), path)
        text = text_of(path.read_bytes(), ending)
        assert [words for words in expected if squeezed(words) not in text] == [], ending
        assert len(set(re.findall(r"Figure\d+\.", text))) == sum(bool(page.figure) for page in pages.values())


def check_shorter_forms(recipe, finding, pages, folder):
    chapter = Chapter(replace(recipe, name=AWKWARD, notes=f"Noted: {AWKWARD}"), finding)
    brief = brief_of(chapter)
    assert brief.page.figure and brief.advice and brief.caveats
    shared = [AWKWARD, finding.headline, finding.detail]
    shared += [words for each in finding.key_figures[:4] for words in (each.label, each.value, each.range)]
    own_table = brief.page.printed_only and not finding.sampling
    table = (brief.page if own_table else pages.get("Table", brief.page)).sheet
    own = {
        "brief": [*brief.advice, *brief.caveats],
        "paper": ["Methods", "References", *(table.rows[min(1, len(table.rows) - 1)][:3] if table else ())],
    }
    for name, most_pages in (("brief", 1), ("paper", 2)):
        for ending in sorted(DOCUMENT_FORMATS):  # those that share their pictures come together
            path = folder / f"{name}.{ending}"
            assert not save_report([chapter], ReportOptions(form=name, paper="letter"), path)
            text = text_of(path.read_bytes(), ending)
            expected = [*shared, *own[name], chapter.recipe.notes]
            assert [words for words in expected if squeezed(words) not in text] == [], path.name
        assert len(PdfReader(folder / f"{name}.pdf").pages) <= most_pages, name
    save_report([chapter], ReportOptions(), folder / "slides.pptx")
    deck = Presentation(folder / "slides.pptx")
    (slide,) = deck.slides
    text = squeezed(tidy_slide(deck, slide) + slide.notes_slide.notes_text_frame.text)
    assert [words for words in (*shared, *brief.advice) if squeezed(words) not in text] == []


def check_estimates(finding, pages, folder):
    """The table's rounded numbers and the CSV's full ones, against those that `run --json` prints."""
    result = result_object(finding)
    write_summaries(finding, folder / "summaries.csv")
    rows = list(csv.DictReader((folder / "summaries.csv").read_text("utf-8-sig").splitlines()))
    assert {row["name"]: float(row["median"]) for row in rows if row.get("median")} == {
        name: fields["median"] for name, fields in result["quantities"].items()
    }
    sheet = pages["Table"].sheet if "Table" in pages else None
    if sheet and [heading.text for heading in sheet.headings[:2]] == ["Quantity", "Median"]:
        for row, (name, quantity) in zip(sheet.rows, finding.posterior.named.items(), strict=True):
            check_rounding(row[1], result["quantities"][name]["median"], row[1].endswith("%"))
            assert row[0] == quantity.label


@pytest.mark.parametrize("name", example_names())
def test_an_example_exports_in_every_format(name, tmp_path, monkeypatch, kernels):
    monkeypatch.setattr(form, "PICTURE_DPI", LEAST_DPI)  # coarse pictures are quick
    recipe = example(name)
    finding = compute(recipe)
    pages = {view.name: view.build({}) for view in finding.views}
    for view, page in pages.items():
        if page.figure or page.sheet:
            check_figure(finding, view, page)
    built = replace(
        finding, views=[view._replace(build=lambda _, page=pages[view.name]: page) for view in finding.views]
    )
    check_reports(recipe, built, pages, tmp_path)
    check_shorter_forms(recipe, finding, pages, tmp_path)
    check_estimates(finding, pages, tmp_path)
