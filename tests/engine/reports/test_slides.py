from dataclasses import replace
from zipfile import ZipFile

import pytest
from pptx import Presentation

from engine.contract.finding import Notice
from engine.errors import InputError
from engine.figures.house import HouseStyle
from engine.figures.printing.page import lay_out
from engine.figures.printing.render import render
from engine.project.examples import example
from engine.project.recipe_export import export_recipe
from engine.reports.chapter import Chapter
from engine.reports.options import ReportOptions
from engine.reports.saving import save_report
from engine.reports.slides import finding_slide
from engine.running.batch import compute
from main import main
from tests.engine.reports import templates
from tests.engine.reports.reading import squeezed, text_of, tidy_slide
from tests.engine.reports.templates import SECRET, USABLE, repacked, template


@pytest.fixture(scope="module")
def chapter():
    recipe = replace(example("sign-ups"), notes="Ask Finance.")
    return Chapter(recipe, compute(recipe))


def slides(folder, *chapters, on="", **options):
    save_report(chapters, ReportOptions(house=HouseStyle(template=str(on)), **options), folder / "out.pptx")
    return Presentation(folder / "out.pptx")


def notes_of(slide):
    return slide.notes_slide.notes_text_frame.text


def test_a_slide_has_an_editable_title_a_plain_footnote_and_the_method_in_its_notes(chapter, tmp_path):
    deck = slides(tmp_path, chapter)
    (slide,) = deck.slides
    text = tidy_slide(deck, slide)
    assert deck.slide_width / deck.slide_height == pytest.approx(16 / 9)
    assert slide.shapes.title.is_placeholder and slide.shapes.title.text == chapter.finding.headline
    assert "37 sign-ups out of 120 visitors" in text and "Beta(" not in text
    assert "Beta(" in notes_of(slide) and "Ask Finance." in notes_of(slide)
    assert "Ask Finance." not in notes_of(slides(tmp_path, chapter, notes=False).slides[0])


def test_several_findings_follow_a_cover_and_users_text_stays_text(chapter, tmp_path):
    awkward = '<a:t>&amp; "B" \\n {x}'
    other = replace(chapter, finding=replace(chapter.finding, headline=awkward + "\a"))
    titles = [slide.shapes.title.text for slide in slides(tmp_path, chapter, other, title=awkward).slides]
    assert titles == [awkward, chapter.finding.headline, awkward]


def test_a_crowded_slide_still_fits_and_its_notes_have_what_it_leaves_out(chapter, tmp_path):
    warnings = [Notice(f"Warning {at} " + "is a long one " * 14 + "to read.") for at in range(12)]
    finding = replace(chapter.finding, headline="A very long headline " * 18, warnings=warnings)
    deck = slides(tmp_path, replace(chapter, finding=finding))
    assert "more in the notes" in tidy_slide(deck, deck.slides[0])
    assert all(each.text in notes_of(deck.slides[0]) for each in warnings)


def test_an_unreliable_result_says_so_under_the_title(tmp_path, kernels):
    recipe = example("text-messages")
    finding = compute(recipe)
    failed = replace(finding.sampling, problems=("The chains disagree.",))
    deck = slides(tmp_path, Chapter(recipe, replace(finding, sampling=failed)))
    (warning,) = (shape for shape in deck.slides[0].shapes if shape.name == "Warning")
    assert "Not reliable" in warning.text and "Do not act" in tidy_slide(deck, deck.slides[0])


@pytest.mark.parametrize("name", ["letter-pairs", "text-messages", "daily-messages"])
def test_a_figure_of_many_parts_keeps_type_that_an_audience_can_read(name, tmp_path, monkeypatch, kernels):
    sizes = []

    def measured(plate, style, kind):
        sizes.append(lay_out(plate, style).text)
        return render(plate, style, kind)

    monkeypatch.setattr(finding_slide, "render", measured)
    slides(tmp_path, Chapter(example(name), compute(example(name))))
    assert sizes and min(sizes) >= 12


def test_a_tab_with_no_figure_gives_a_real_table(chapter, tmp_path):
    deck = slides(tmp_path, replace(chapter, featured="Table"))
    (table,) = (shape.table for shape in deck.slides[0].shapes if shape.has_table)
    cells = [cell.text for cell in table.rows[1].cells]
    assert len(cells) > 3 and cells == list(chapter.page("Table").sheet.rows[0][: len(cells)])


@pytest.mark.parametrize("shape", USABLE)
def test_any_template_keeps_its_size_and_look_and_gives_up_its_own_slides(shape, chapter, tmp_path):
    given = Presentation(template(tmp_path / "given.pptx", shape))
    deck = slides(tmp_path, chapter, on=template(tmp_path / "ours.potx", shape))
    (slide,) = deck.slides
    text = tidy_slide(deck, slide)
    assert (deck.slide_width, len(deck.slide_layouts)) == (given.slide_width, len(given.slide_layouts))
    assert slide.shapes.title.text == chapter.finding.headline
    assert ("Confidential" in text) == (shape is templates.dark)
    with ZipFile(tmp_path / "out.pptx") as file:
        names = file.namelist()
        assert len(set(names)) == len(names) and not any("thumbnail" in name for name in names)
        assert not any(SECRET.encode()[-7:] in file.read(name) for name in names)


def test_a_template_from_libreoffice_keeps_the_colour_of_its_text_and_shows_no_prompt(chapter, tmp_path):
    deck = slides(tmp_path, chapter, on=template(tmp_path / "ours.potx", templates.from_libreoffice))
    (slide,) = deck.slides
    assert "Footer" not in tidy_slide(deck, slide)
    assert deck.slide_master.placeholders[0].element.xpath(".//a:defRPr//a:srgbClr/@val") == ["FFFFFE"]
    assert set(slide.element.xpath("//a:rPr//a:srgbClr/@val")) == {"FFFFFE"}


def test_findings_go_on_the_master_that_the_template_uses_after_its_cover(chapter, tmp_path):
    deck = slides(tmp_path, chapter, on=template(tmp_path / "ours.pptx", templates.two_masters))
    assert len(deck.slide_masters) == 2 and "For content" in tidy_slide(deck, deck.slides[0])


def test_a_title_shrinks_a_little_rather_than_leave_one_word_on_a_line(chapter, tmp_path):
    def title(words):
        finding = replace(chapter.finding, headline=" ".join(["word"] * 8 + ["an"] * words))
        return slides(tmp_path, replace(chapter, finding=finding)).slides[0].shapes.title

    titles = [title(words) for words in range(14)]  # from one line to two in small steps, whatever the font
    shrunk = [each for each in titles if each.text_frame.paragraphs[0].runs[0].font.size]
    assert shrunk and all(each.height < titles[0].height for each in shrunk)


def test_a_figure_the_size_of_a_slide_has_its_footnote_in_plain_words(tmp_path):
    export_recipe(example("sign-ups"), tmp_path / "study.toml")

    def words(preset):
        assert main(["figure", str(tmp_path / "study.toml"), str(tmp_path / "out.svg"), "--preset", preset]) == 0
        return text_of((tmp_path / "out.svg").read_bytes(), "svg")

    on_a_slide = words("slide")
    assert "Beta(" in words("page") and "Beta(" not in on_a_slide
    assert squeezed("Data: 37 sign-ups") in on_a_slide and squeezed("a starting belief") in on_a_slide


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[: len(data) // 2], "is damaged"),
        (lambda data: b"", "is damaged"),
        (lambda data: bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), "has a password"),
        (lambda data: repacked(data, lambda name, part: None if "theme1" in name else part), "is damaged"),
        (lambda data: repacked(data, lambda name, part: part[:-40] if "Master1.xml" in name else part), "is damaged"),
        (lambda data: repacked(data, lambda _, part: part.replace(b"presentationml.presentation.", b"x.")), "is not a"),
    ],
)
def test_a_damaged_template_is_named_and_nothing_is_written(damage, message, chapter, tmp_path):
    path = template(tmp_path / "ours.pptx", templates.with_slides)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=f'"ours.pptx".*{message}'):
        slides(tmp_path, chapter, on=path)
    assert not (tmp_path / "out.pptx").exists()


def test_the_command_takes_a_template_and_never_writes_over_it(tmp_path, capsys):
    export_recipe(example("sign-ups"), tmp_path / "study.toml")
    ours = template(tmp_path / "ours.pptx", templates.with_slides)
    before = ours.read_bytes()

    def report(out, on):
        return main(["report", str(tmp_path / "study.toml"), str(tmp_path / out), "--template", str(tmp_path / on)])

    assert report("out.pptx", ours) == 0 and Presentation(tmp_path / "out.pptx").slide_width == 9_144_000
    empty = template(tmp_path / "empty.pptx", templates.no_layouts)
    assert [
        report(*names) for names in ((ours, ours), ("b.pptx", "gone.potx"), ("c.pdf", ours), ("d.pptx", empty))
    ] == [2] * 4
    said = capsys.readouterr().err
    assert all(
        words in said for words in ("would replace", "Cannot open the template", "only for slides", "empty.pptx")
    )
    assert ours.read_bytes() == before
