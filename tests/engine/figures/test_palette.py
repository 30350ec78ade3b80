from itertools import product

import numpy as np
import pytest

from engine.figures.marks import HeatMap, Mark, MarkRole
from engine.figures.palette import DARK, GREY, LIGHT

CELLS = HeatMap("shares", np.zeros((1, 1)))


@pytest.mark.parametrize("palette", [LIGHT, DARK, GREY])
def test_an_empty_cell_is_written_in_ink_and_a_full_one_in_the_colour_of_paper(palette):
    assert (palette.ink_on(CELLS, 0), palette.ink_on(CELLS, 1)) == (palette.ink, palette.paper)


def test_a_cell_of_middling_blue_keeps_its_dark_text():
    """On #6da0e0, white has a contrast of 2.7 to 1 and the ink 5.9 to 1."""
    assert LIGHT.ink_on(CELLS, 0.65) == LIGHT.ink


def luminance(colour):
    """As WCAG 2 defines it."""
    parts = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("palette", [LIGHT, DARK, GREY])
def test_the_words_of_every_mark_have_the_contrast_that_small_text_needs(palette):
    for role, series in product(MarkRole, range(8)):
        words = palette.lettering(Mark("any", role=role, series=series))
        darker, lighter = sorted(map(luminance, (words, palette.paper)))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5
    assert palette.lettering(Mark("any")) == palette.colour(Mark("any"))


@pytest.mark.parametrize("palette", [LIGHT, DARK])
def test_the_number_in_a_cell_of_any_shade_can_be_read(palette):
    for shade in np.linspace(0, 1, 21):
        pair = luminance(palette.tint(MarkRole.POSTERIOR, shade)), luminance(palette.ink_on(CELLS, shade))
        assert (max(pair) + 0.05) / (min(pair) + 0.05) > 4.45
