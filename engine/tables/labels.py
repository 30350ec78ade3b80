"""Columns of labels, and the spellings of yes and no."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from engine.tables.cells import BETWEEN, Cells
from engine.tables.notation import Notation, folded
from engine.tables.spellings import spellings_of

_YES = {"1", "true", "yes", "y", "ja", "oui", "sí", "si", "sim", "wahr", "vrai", "verdadero", "vero", "waar", "✓", "✔"}
_NO = {"0", "false", "no", "n", "nein", "non", "nee", "não", "falsch", "faux", "falso", "onwaar", "✗", "✘"}
FEW_LABELS = 12  # as many as can be asked about
_CASES = (str.lower, str.upper)
_BASELINES = ("control", "baseline", "current", "original", "placebo")
_WHOLE_WITH_ZEROS = re.compile(r"([01])[.,]0{1,2}|([01])\.0{4,}")


class Labels(NamedTuple):
    codes: np.ndarray  # an index into `names` for each row; -1 = missing
    names: tuple[str, ...]


class YesOption(NamedTuple):
    """The option that names the labels which are a column's yes, and what such a label does."""

    key: str = "success"
    meaning: str = "counts as a success"


SUCCESS_OPTION = YesOption()


class YesNo(NamedTuple):
    values: np.ndarray  # 1, 0 or NaN for each row
    successes: tuple[str, ...]
    failures: tuple[str, ...]


def parse_labels(cells: Cells, notation: Notation) -> Labels:
    """Spellings with one `label_key` are one label, named by the commonest, unless the column is declared text."""
    spelling_codes, spellings = spellings_of(cells)
    missing = set(map(label_key, notation.missing_labels()))
    keys = label_keys(spellings)
    if len(set(keys)) == len(keys):  # nothing to merge, which spares a column of ids the loop below
        present = ~np.fromiter(map(missing.__contains__, keys), bool, len(keys))
        renumbered = np.where(present, np.cumsum(present, dtype=np.int32) - 1, -1)
        return Labels(renumbered[spelling_codes], tuple(compress(spellings, present.tolist())))
    uses = np.bincount(spelling_codes, minlength=len(spellings)).tolist()
    commonest: dict[str, tuple[int, int, str]] = {}
    merged = np.full(len(spellings), -1, np.int32)
    for index, (spelling, plain) in enumerate(zip(spellings, keys, strict=True)):
        if plain not in missing:
            label = spelling if notation.kind == "text" else plain
            code, most, _ = commonest.setdefault(label, (len(commonest), uses[index], spelling))
            merged[index] = code
            if uses[index] > most:
                commonest[label] = code, uses[index], spelling
    return Labels(merged[spelling_codes], tuple(name for _, _, name in commonest.values()))


def merged_spellings(cells: Cells, notation: Notation) -> list[list[str]]:
    """For each label that is written in several letter cases, those spellings."""
    if notation.kind == "text" or _in_one_case(cells):
        return []
    spellings = list({cell for block in cells.blocks for cell in set(block.cells())})
    if len(set(keys := label_keys(spellings))) == len(keys):
        return []
    by_label: dict[str, set[str]] = defaultdict(set)
    for spelling, key in zip(spellings, keys, strict=True):
        by_label[key].add(" ".join(spelling.split()).removesuffix("."))
    missing = set(map(label_key, notation.missing_labels()))
    return sorted(sorted(each) for label, each in by_label.items() if len(each) > 1 and label not in missing)


def _in_one_case(cells: Cells) -> bool:
    """As ids mostly are, which spares a million of them being compared."""
    texts = [block.text for block in cells.blocks]
    return all(map(str.isascii, texts)) and any(all(text == case(text) for text in texts) for case in _CASES)


def label_key(label: str) -> str:
    """A label as it is compared: whatever its case, its spaces and a full stop after a word."""
    plain = folded(label)
    return plain.removesuffix(".") if plain[-2:-1].isalpha() else plain


def label_keys(labels: Sequence[str]) -> list[str]:
    """The `label_key` of each. Most labels need only lower case, which is done to all at once."""
    text = f"{BETWEEN}{BETWEEN.join(labels)}{BETWEEN}"
    untidy = (f"{BETWEEN} ", f" {BETWEEN}", f".{BETWEEN}")
    if labels and text.isascii() and " ".join(text.split()) == text and not any(part in text for part in untidy):
        return text[1:-1].lower().split(BETWEEN)
    return list(map(label_key, labels))


def among(labels: Labels, rows: np.ndarray) -> Labels:
    """The labels of some rows, numbered anew in order of first appearance."""
    codes = labels.codes[rows]
    first = np.full(len(labels.names) + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    present = np.argsort(first[:-1])[: np.count_nonzero(first[:-1] < len(codes))]
    renumbered = np.full(len(labels.names) + 1, -1, np.int32)
    renumbered[present] = np.arange(len(present))
    return Labels(renumbered[codes], tuple(map(labels.names.__getitem__, present.tolist())))


def meaning(label: str) -> str:
    """`yes` or `no` for any spelling of them, else the folded label."""
    plain = label_key(label)
    if _WHOLE_WITH_ZEROS.fullmatch(plain):
        plain = plain[0]
    return "yes" if plain in _YES else "no" if plain in _NO else plain


def evident_success(names: Iterable[str]) -> str | None:
    """The meaning that is the success, if the labels say so themselves."""
    meanings = set(map(meaning, names))
    if meanings == {"t", "f"}:  # a lone T may be tails
        return "t"
    return "yes" if meanings <= {"yes", "no"} else None


def default_baseline(names: Sequence[str]) -> int:
    """The place of the group that others are measured from: one named like "control", or else the first."""
    keys = list(map(label_key, names))
    return next((keys.index(word) for word in _BASELINES if word in keys), 0)


def spells_yes_no(names: Iterable[str]) -> bool:
    meanings = set()
    for name in names:
        meanings.add(meaning(name))
        if len(meanings) > 2:
            return False
    return bool(meanings) and (meanings <= {"yes", "no"} or meanings == {"t", "f"})
