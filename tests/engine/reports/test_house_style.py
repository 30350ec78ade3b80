import io
from zipfile import ZipFile

import pytest
from PIL import Image

from engine.errors import InputError
from engine.figures.house import HouseStyle
from engine.project.examples import example
from engine.project.recipe_export import export_recipe
from engine.reports.chapter import Chapter
from engine.reports.house_file import read_house, read_logo, save_house, saved_house
from engine.reports.options import ReportOptions
from engine.reports.progress import unwatched
from engine.reports.saving import preview_pages, save_report
from engine.running.batch import compute
from main import main

PURPLE = (102, 0, 153)
LIME = (0, 255, 0)


def colours_in(png):
    return {colour for _, colour in Image.open(io.BytesIO(png)).convert("RGB").getcolors(10**7)}


@pytest.fixture
def house(tmp_path):
    logo = Image.new("RGB", (3000, 1000), LIME)
    logo.paste("white", (0, 500, 3000, 1000))
    logo.save(tmp_path / "logo.bmp")
    export_recipe(example("sign-ups"), tmp_path / "study.toml")
    return HouseStyle(("#660099",), "DejaVu Serif", read_logo(tmp_path / "logo.bmp"))


def written(folder, command, name, *flags):
    assert main([command, str(folder / "study.toml"), str(folder / name), *flags]) == 0
    return (folder / name).read_bytes()


def test_commands_use_the_saved_style_unless_given_another_or_none(house, tmp_path):
    save_house(house)
    assert saved_house() == house and house.logo_size(60, 60) == (60, 20)
    png = written(tmp_path, "figure", "saved.png", "--dpi", "100")
    assert {PURPLE, LIME} <= colours_in(png)
    assert Image.open(io.BytesIO(png)).getpixel((620, 20))[:3] == LIME  # the right way up
    assert b"DejaVu Serif" in written(tmp_path, "figure", "saved.svg")
    assert not {PURPLE, LIME} & colours_in(written(tmp_path, "figure", "plain.png", "--dpi", "100", "--style", "none"))
    (tmp_path / "other.toml").write_text('colours = ["f00"]\nlogo = "logo.bmp"\nfont = "No such font"')
    other = written(tmp_path, "figure", "other.png", "--dpi", "100", "--style", str(tmp_path / "other.toml"))
    assert {(255, 0, 0), LIME} <= colours_in(other)


@pytest.mark.parametrize("ending", ["pptx", "docx"])
def test_slides_and_reports_have_its_colours_font_and_logo(ending, house, tmp_path):
    save_house(house)
    with ZipFile(io.BytesIO(written(tmp_path, "report", f"out.{ending}", "--form", "brief"))) as file:
        members = {name: file.read(name) for name in file.namelist()}
    assert house.logo in members.values()
    assert any(PURPLE in colours_in(data) for name, data in members.items() if name.endswith(".png"))
    assert any(b"DejaVu Serif" in data and b"660099" in data for data in members.values())


@pytest.mark.parametrize("form", ["brief", "paper", "full"])
def test_a_pdf_and_its_preview_have_the_logo(form, house, tmp_path):
    recipe = example("sign-ups")
    chapters, options = [Chapter(recipe, compute(recipe))], ReportOptions(form=form, house=house)
    save_report(chapters, options, tmp_path / "out.pdf")
    assert b"DejaVuSerif" in (tmp_path / "out.pdf").read_bytes()
    assert LIME in colours_in(preview_pages(chapters, options, "pdf", 72, unwatched).pages[0])


def test_other_groups_keep_clear_of_a_main_colour_and_a_pale_one_is_darkened_for_text():
    assert HouseStyle(("#d07800",)).palette.series[:2] == ("#d07800", "#1f6dd0")
    assert max(bytes.fromhex(HouseStyle(("#ffff00",)).accent[1:])) < 170


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('colours = ["teal-ish"]', "is not a colour"),
        ('color = "#fff"', "color"),
        ('logo = "style.toml"', "not a picture"),
        ('logo = "gone.png"', "Cannot open"),
        ('logo_png = "abc"', "not a usable house style"),
        ("colours = [", "not a usable house style"),
    ],
)
def test_a_mistake_in_a_style_is_named(text, message, tmp_path):
    (tmp_path / "style.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_house(tmp_path / "style.toml")
