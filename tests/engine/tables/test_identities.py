from hypothesis import given
from hypothesis import strategies as st

from engine.tables.column import Column
from engine.tables.identities import identities


@given(st.lists(st.sampled_from(["", "a" * 8, "a" * 9, "A" * 9]) | st.text("abBü7", max_size=20), max_size=40))
def test_cells_share_a_code_exactly_when_they_are_the_same_but_for_case(cells):
    codes = identities(Column.of("id", cells)).tolist()
    folded = [cell.casefold() for cell in cells]
    assert [codes.index(code) for code in codes] == [folded.index(cell) for cell in folded]
    assert [code < 0 for code in codes] == [not cell for cell in cells]
