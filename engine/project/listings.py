"""What the gallery lists: the questions and the worked examples, each with its words and its picture."""

import tomllib
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import resources
from engine.contract.recipe import Recipe
from engine.contract.topics import Topic
from engine.project.examples import example, example_names, question_order, starter
from engine.running.catalogue import analysis_named

_FOLDER = Path(resources.__file__).parent
QUESTION_INDEX = _FOLDER / "questions.toml"
EXAMPLE_THUMBNAILS = _FOLDER / "thumbnails" / "examples"


class Listing(NamedTuple):
    """One thing that New analysis can start. `open` reads it, which a list of them does not need to do.

    `thumbnail` is SVG with the names of colours after dollar signs. It is empty if there is only the `icon`.
    """

    title: str
    about: str
    topic: Topic
    known_as: Sequence[str]
    icon: str
    thumbnail: str
    open: Callable[[], Recipe]


def questions() -> list[Listing]:
    """The commonest first."""
    return [_question(name) for name in chain(*question_order())]


def card_of(name: str) -> dict[str, str]:
    """What the gallery says of an analysis. It takes an import."""
    analysis = analysis_named(name)
    return {key: str(getattr(analysis, key)) for key in ("question", "title", "topic", "known_as", "icon")}


@cache
def indexed_cards() -> dict[str, dict[str, str]]:
    """Written by scripts/questions.py, as importing every analysis would keep the gallery waiting."""
    return tomllib.loads(_text(QUESTION_INDEX))


def _question(name: str) -> Listing:
    card = indexed_cards().get(name) or card_of(name)
    return Listing(
        card["question"],
        card["title"],
        Topic(card["topic"]),
        card["known_as"].split(", "),
        card["icon"],
        _text(_FOLDER / "thumbnails" / f"{name}.svg"),
        partial(starter, name),
    )


def examples() -> list[Listing]:
    """In the order of their questions, by whose names they are also known."""
    recipes = {name: tomllib.loads(_text(_FOLDER / "examples" / f"{name}.toml")) for name in example_names()}
    entries = example_entries()
    listings = []
    for analysis in chain(*question_order()):
        question = _question(analysis)
        listings += [
            question._replace(
                title=keys.get("name", name),
                about=entries.get(name, {}).get("about", question.about),
                known_as=[question.about, *question.known_as],
                thumbnail=_text(EXAMPLE_THUMBNAILS / f"{name}.svg"),
                open=partial(example, name),
            )
            for name, keys in recipes.items()
            if keys["analysis"] == analysis
        ]
    return listings


def example_entries() -> dict[str, dict[str, str]]:
    """For each example, the line `about` it, and any `tab` that its picture shows in place of the first."""
    return tomllib.loads(_text(_FOLDER / "gallery.toml"))


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8") if path.exists() else ""
