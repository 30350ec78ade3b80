import random

import pytest

from engine.tables import spellings
from engine.tables.cells import Cells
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


def test_labels_get_the_same_keys_all_at_once_as_one_by_one():
    rng = random.Random(1)
    for _ in range(2000):
        labels = ["".join(rng.choices("aAB1 .\tß", [4, 4, 4, 4, 2, 2, 1, 1], k=rng.randint(0, 4))) for _ in range(2)]
        assert label_keys(labels) == list(map(label_key, labels))
