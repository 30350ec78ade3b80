import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.wording.nouns import Noun, listed
from engine.wording.numbers import PERCENT, PLAIN, WHOLE, chance, plain


@pytest.mark.parametrize(
    ("unit", "value", "spread", "text"),
    [
        (PERCENT, 0.27812, 0.069, "27.8%"),
        (PERCENT, 3.672e-6, 3.6e-6, "0.00037%"),
        (PERCENT, 0.0004, 0.2, "0.04%"),
        (PERCENT, 0.9996, 0.2, "99.96%"),
        (PERCENT, 0.0, 0.2, "0%"),
        (PLAIN, 1000000025.253, 2.8, "1,000,000,025.3"),
        (PLAIN, 26212121212.0, 2.6e9, "26,200,000,000"),
        (PLAIN, 2.6212e-8, 2.6e-9, "2.62e−8"),
        (PLAIN, -1.234, 0.5, "−1.23"),
        (WHOLE, 44.0, 1.4, "44"),
    ],
)
def test_an_estimate_shows_the_digits_that_its_spread_supports(unit, value, spread, text):
    assert unit.estimate(value, spread) == text


@given(st.floats(0, 1))
def test_an_uncertain_chance_never_shows_as_0_or_100_percent(probability):
    assert chance(probability) not in ("0%", "0.0%", "100%", "100.0%")


@given(st.floats(-1e300, 1e300, allow_subnormal=False))
def test_a_plain_number_reads_back(value):
    assert float(plain(value).replace(",", "").replace("−", "-")) == pytest.approx(value, rel=1e-5, abs=0)


@pytest.mark.parametrize(
    ("text", "one", "many"),
    [
        ("sign-up", "sign-up", "sign-ups"),
        ("success", "success", "successes"),
        ("delivery", "delivery", "deliveries"),
        ("deliveries", "delivery", "deliveries"),
        ("visitors", "visitor", "visitors"),
        ("person", "person", "people"),
        ("mouse/mice", "mouse", "mice"),
        ("km/h reading", "km/h reading", "km/h readings"),
        ("<b>A</b>", "<b>A</b>", "<b>A</b>"),
        ("東京", "東京", "東京"),
    ],
)
def test_nouns_have_both_forms(text, one, many):
    assert Noun.of(text) == (one, many)


def test_a_long_list_says_how_many_are_left_out():
    assert (listed("a"), listed("abc"), listed("abcdef", 3)) == ("a", "a, b and c", "a, b and 4 more")


def test_sharp_peaks_that_lie_far_apart_keep_their_digits():
    assert PLAIN.region([(-3.494, -3.448), (3.448, 3.494)], 10) == "−3.494 to −3.448 or 3.448 to 3.494"
