import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader

from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Bars, Curve, Handle, HeatMap, MarkRole, Points, Rule, Segments, Texts
from engine.figures.printing.fonts import family_for
from engine.figures.printing.lettering import Face
from engine.figures.printing.plate import SIZES, AxisLabel, Plate, Style
from engine.figures.printing.render import render
from engine.figures.sheet import Heading, Sheet
from tests.engine.reports.reading import squeezed, text_of, tidy_layout

pytestmark = pytest.mark.filterwarnings("error:Glyph")
X = np.linspace(0, 1, 50)
HALF = np.array([0.5])
LONG = "The northern regional distribution centre and outlet"
BARE = Axis(0, 1, hidden=True)
ROUGH = Style(dpi=72)


def alone(*marks, x=BARE, y=BARE):
    return Plate(Figure([Panel(x, y, marks)], "A test."))


def pixels(plate, style=ROUGH):
    return np.asarray(Image.open(io.BytesIO(render(plate, style, "png").data))).astype(int)


def forest(names, across=False):
    at, ends = np.arange(len(names), dtype=float), np.linspace(0.1, 0.9, len(names))
    groups, values = Axis(len(names) - 0.5, -0.5, "Group", categories=names), Axis(0, 1, LONG)
    if across:
        return alone(Bars("bars", at, ends), x=groups, y=values)
    texts = Texts("values", ends, at, [f"{end:.0%}" for end in ends], (0, 0.5))
    return alone(Bars("bars", at, ends, horizontal=True), texts, x=values, y=groups)


def curves(names):
    marks = [
        Curve(name, X, np.exp(-(((X - at / len(names)) * 6) ** 2)), role=MarkRole.SERIES, series=at, label=name)
        for at, name in enumerate(names)
    ]
    return alone(*marks, Rule("rule", 0.99, label=LONG), x=Axis(0, 1, LONG), y=Axis(0, 1.1, LONG))


@pytest.mark.parametrize(
    ("mark", "box"),
    [
        (Curve("a", X / 2, X / 2), (0, 0.5, 0, 0.5)),
        (Band("a", X / 2 + 0.5, 0 * X + 0.2, 0 * X + 0.4), (0.5, 1, 0.2, 0.4)),
        (Bars("a", HALF, HALF, 0.2, 0.25), (0.4, 0.6, 0.25, 0.75)),
        (Bars("a", HALF, HALF, 0.2, horizontal=True), (0, 0.5, 0.4, 0.6)),
        (Points("a", np.array([0.2, 0.7]), np.array([0.9, 0.6])), (0.2, 0.7, 0.6, 0.9)),
        (Segments("a", HALF, HALF / 2, HALF * 1.5, HALF), (0.5, 0.75, 0.25, 0.5)),
        (Rule("a", 0.3), (0.3, 0.3, 0, 1)),
        (Rule("a", 0.3, vertical=False), (0, 1, 0.3, 0.3)),
        (Texts("a", HALF / 2, HALF, ["o"]), (0.25, 0.25, 0.5, 0.5)),
        (HeatMap("a", np.array([[0.0, 1], [0, 0]])), (0.5, 1, 0, 0.5)),
    ],
)
def test_each_mark_is_drawn_where_its_values_say(mark, box):
    assert inked(alone(mark)) == pytest.approx(box, abs=0.025)


def inked(plate):
    """The left, right, bottom and top of the ink, as shares of the plot."""
    area = tidy_layout(plate, ROUGH).plots[0].area
    rows, columns = np.nonzero(pixels(plate)[..., :3].min(axis=-1) < 245)
    x, y = (columns - area.left) / area.width, (area.bottom - rows) / area.height
    return x.min(), x.max(), y.min(), y.max()


@pytest.mark.parametrize("downwards", [False, True])
def test_a_fine_heat_map_is_the_right_way_up(downwards):
    shades = np.zeros((60, 60))
    shades[:15, 30:] = 1
    ends = (59.5, -0.5) if downwards else (-0.5, 59.5)
    plate = alone(HeatMap("a", shades), x=Axis(-0.5, 59.5, hidden=True), y=Axis(*ends, hidden=True))
    assert inked(plate) == pytest.approx((0.5, 1, 0.75, 1) if downwards else (0.5, 1, 0, 0.25), abs=0.025)


def test_handles_are_not_printed():
    assert (pixels(alone(Handle("low", 0.5, 0.5, label="Drag"))) == 255).all()


@pytest.mark.parametrize("size", SIZES.values(), ids=SIZES)
def test_no_label_is_clipped_or_overlaps_with_long_names_and_many_groups(size):
    names = [f"{LONG} {number}" for number in range(120)]
    table = Sheet(
        [Heading(LONG, numeric=False), *[Heading("A long heading")] * 6], [[name, *["−1,234.5"] * 6] for name in names]
    )
    plates = [forest(names[:5]), forest(names), forest(names[:30], across=True), curves(names[:8]), Plate(table)]
    plates.append(curves(["東京都千代田区丸の内一丁目の営業所" * 2, "القاهرة", "Москва"]))
    for plate in plates:
        tidy_layout(
            replace(plate, title=LONG * 3, subtitle=LONG * 5, footnote=LONG * 9, caution="Not reliable."), Style(size)
        )


@pytest.mark.parametrize("size", SIZES.values(), ids=SIZES)
@pytest.mark.parametrize("across", [False, True])
def test_thirty_groups_are_all_named(size, across):
    names = [f"Branch {number}" for number in range(30)]
    layout = tidy_layout(replace(forest(names, across), title="A finding"), Style(size))
    assert set(names) <= {word.text for word in layout.words}


@settings(max_examples=40)
@given(st.text("Wil m東\n", max_size=80), st.floats(25, 200), st.integers(1, 6))
def test_wrapped_text_fits_and_loses_nothing_unannounced(text, width, most):
    lines = Face(10).wrapped(text, width, most)
    assert len(lines.texts) <= most and lines.width <= width + 1e-3
    assert "…" in lines.texts[-1] if lines.cut else squeezed("".join(lines.texts)) == squeezed(text)


def test_text_is_as_wide_on_the_page_as_it_was_measured():
    plate = replace(alone(), title="Wide WWW and narrow illi, 1,234.5% 東京")
    columns = np.nonzero(pixels(plate, Style(dpi=144))[..., 0] < 200)[1] / 2
    box = tidy_layout(plate, ROUGH).words[0].box
    assert (columns.min(), columns.max()) == pytest.approx((box.left, box.right), abs=2)


@pytest.mark.parametrize("ending", ["svg", "pdf"])
def test_labels_stay_literal_and_real_text(ending):
    names = ["<b>A</b>", "$5 & up to $9", "=1+1", r"\alpha_1 #x", "bell\a", *["東京"] * bool(family_for("東"))]
    text = text_of(render(forest(names), Style(), ending).data, ending)
    assert all(squeezed(name).strip("\a") in text for name in names)


def test_a_pdf_is_vector_at_its_stated_size_with_fonts_embedded():
    (page,) = PdfReader(io.BytesIO(render(curves(["A"]), Style(SIZES["slide"]), "pdf").data)).pages
    assert (page.mediabox.width, page.mediabox.height) == pytest.approx((960, 540), abs=0.1)
    assert not page.images and "Type3" not in repr([font.get_object() for font in page["/Resources"]["/Font"].values()])


def test_other_scripts_are_drawn_with_their_own_letters():
    if family_for("東") is None:
        pytest.skip("no installed font has Japanese")
    east, capital = (pixels(replace(alone(), title=letter)) for letter in "東京")
    assert (east != capital).any()  # the box for a missing letter is the same for both


def test_greyscale_and_transparency():
    drawn = pixels(curves(["A", "B", "C"]), Style(dpi=72, grey=True, transparent=True))
    assert drawn[0, 0, 3] == 0 and drawn[..., 3].max() == 255
    assert np.ptp(drawn[..., :3], axis=-1).max() == 0


def test_axis_labels_can_be_replaced_or_added():
    panel = Panel(Axis(0, 1, "Old"), BARE, [])
    plate = Plate(Figure([panel, panel], "", (1, 1)))
    assert plate.axis_labels() == [("x", "Old"), ("y", "")]
    edited = plate.relabelled({AxisLabel("x", "Old"): "New", AxisLabel("y", ""): "Up"})
    assert [(each.x.label, each.y.label) for each in edited.body.panels] == [("New", "Up"), ("New", "")]
