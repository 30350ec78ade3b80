"""A table of counts by two labels, with its joint, marginal and conditional shares."""

import re
import string
import unicodedata
from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, lazy

SPACE = "_"  # stands for anything between words


@dataclass(frozen=True)
class CrossTable:
    """`counts[i, j]` is that of `xs[i]` with `ys[j]`."""

    xs: tuple[str, ...]
    ys: tuple[str, ...]
    counts: Array

    @classmethod
    def of(cls, xs: tuple[str, ...], ys: tuple[str, ...], x: np.ndarray, y: np.ndarray, counts: Array) -> "CrossTable":
        """From the place of each row's two labels, and its count."""
        sums = np.bincount(x * len(ys) + y, counts, len(xs) * len(ys))
        return cls(xs, ys, sums.astype(float).reshape(len(xs), len(ys)))

    @lazy
    def whole(self) -> bool:
        """Whether it holds counts of observations, rather than probabilities or weights."""
        return bool((self.counts == self.counts.round()).all()) and 1 < self.counts.sum() < 2**53

    @lazy
    def joint(self) -> Array:
        shares: Array = self.counts / self.counts.sum()
        return shares

    @lazy
    def p_x(self) -> Array:
        shares: Array = self.counts.sum(axis=1) / self.counts.sum()
        return shares

    @lazy
    def y_given_x(self) -> Array:
        """NaN in the row of an x that never occurs."""
        with np.errstate(invalid="ignore"):
            shares: Array = self.counts / self.counts.sum(axis=1, keepdims=True)
        return shares

    @lazy
    def transposed(self) -> "CrossTable":
        return CrossTable(self.ys, self.xs, self.counts.T)

    @property
    def commonest(self) -> tuple[int, int]:
        return divmod(int(self.counts.argmax()), len(self.ys))

    def strongest_link(self) -> tuple[int, int] | None:
        """The pair whose excess over independence adds most to the deviance, or None if none is in excess."""
        expected = np.outer(self.p_x, self.transposed.p_x)
        deviance = np.where(self.joint > expected * (1 + 1e-9), special.kl_div(self.joint, expected), 0.0)
        return divmod(int(deviance.argmax()), len(self.ys)) if deviance.any() else None


def letters_of(text: str) -> str:
    """In lower case and without apostrophes, with one `SPACE` for whatever stands between two words."""
    text = re.sub("['’]", "", unicodedata.normalize("NFC", text).lower())
    kept = {ord(each): each if unicodedata.category(each)[0] in "LM" else " " for each in set(text)}
    return SPACE.join(text.translate(kept).split())


def alphabet_of(letters: str) -> tuple[str, ...]:
    """Text in Latin letters gets all 26, so that two texts can be compared."""
    found = set(letters) - {SPACE}
    latin = set(string.ascii_lowercase)
    return (*sorted(found | latin if found & latin else found), SPACE)


def letter_pairs(letters: str, alphabet: tuple[str, ...]) -> CrossTable:
    places = np.frombuffer(letters.translate({ord(c): at for at, c in enumerate(alphabet)}).encode("utf-32-le"), "<i4")
    return CrossTable.of(alphabet, alphabet, places[:-1], places[1:], np.ones(len(places) - 1))
