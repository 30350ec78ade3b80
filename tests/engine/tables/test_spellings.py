import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.tables import spellings
from engine.tables.cells import Cells
from engine.tables.column import Column
from engine.tables.labels import label_key, label_keys


@pytest.mark.parametrize("longest", [0, 3, 9, 16])
def test_sorting_numbers_the_texts_in_order_of_first_appearance(longest):
    rng = random.Random(longest)
    known = ["".join(rng.choices("ab7é訪", k=rng.randint(0, longest))) for _ in range(700)]
    texts = rng.choices(known, k=3000)
    codes, names = spellings.by_sorting(Cells.of(texts))
    assert names == list(dict.fromkeys(texts))
    assert [names[code] for code in codes] == texts


def test_sorting_gives_way_for_long_cells_and_for_texts_with_one_hash(monkeypatch):
    assert spellings.by_sorting(Cells.of(["a" * 65])) is None
    monkeypatch.setattr(spellings, "_MIXER", 0)
    assert spellings.by_sorting(Cells.of(["12345678x", "87654321x"])) is None


@given(st.lists(st.sampled_from(["", "a" * 8, "a" * 9, "A" * 9]) | st.text("abBü7", max_size=20), max_size=40))
def test_cells_share_an_identity_exactly_when_they_are_the_same_but_for_case(cells):
    codes = Column.of("id", cells).identities().tolist()
    folded = [cell.casefold() for cell in cells]
    assert [codes.index(code) for code in codes] == [folded.index(cell) for cell in folded]
    assert [code < 0 for code in codes] == [not cell for cell in cells]


def test_a_text_has_one_code_whatever_the_lengths_of_its_neighbours():
    texts = [f"u{number % 900}" for number in range(20_000)] + ["a much longer text than the rest", "u7", ""]
    codes, names = spellings.by_sorting(Cells.of(texts))
    assert names == list(dict.fromkeys(texts))
    assert [names[code] for code in codes] == texts


def test_hashes_that_differ_only_in_their_lowest_bits_stay_apart(monkeypatch):
    monkeypatch.setattr(spellings, "_MIXER", 1)
    codes, size = spellings.alike(np.array([3, 1, 3, 0, 1, 3]))
    assert (codes.tolist(), size) == ([2, 1, 2, 0, 1, 2], 3)


def test_labels_get_the_same_keys_all_at_once_as_one_by_one():
    rng = random.Random(1)
    for _ in range(2000):
        labels = ["".join(rng.choices("aAB1 .\tß", [4, 4, 4, 4, 2, 2, 1, 1], k=rng.randint(0, 4))) for _ in range(2)]
        assert label_keys(labels) == list(map(label_key, labels))
