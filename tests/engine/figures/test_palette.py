import numpy as np
import pytest

from engine.figures.marks import Cells
from engine.figures.palette import DARK, GREY, LIGHT

CELLS = Cells("shares", np.zeros((1, 1)))


@pytest.mark.parametrize("palette", [LIGHT, DARK, GREY])
def test_an_empty_cell_is_written_in_ink_and_a_full_one_in_the_colour_of_paper(palette):
    assert (palette.ink_on(CELLS, 0), palette.ink_on(CELLS, 1)) == (palette.ink, palette.paper)


def test_a_cell_of_middling_blue_keeps_its_dark_text():
    """On #6da0e0, white has a contrast of 2.7 to 1 and the ink 5.9 to 1."""
    assert LIGHT.ink_on(CELLS, 0.65) == LIGHT.ink
