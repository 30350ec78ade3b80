"""Priors of a custom model that come from other analyses.

The model says `rate ~ Linked()`, and the recipe's prior `rate` holds the link. Each such line is given a distribution
before the model is built, and keeps its number.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from engine.analyses.custom.inputs import MODEL
from engine.bases.sampled.linked_priors import JointPriors
from engine.beliefs.belief import Belief
from engine.beliefs.distribution import Distribution
from engine.contract.cards import Input, LinkPlace
from engine.contract.linked import Linked, follow
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.errors import InputError, blaming
from engine.formulas.parser import quote_name
from engine.formulas.syntax import error_at
from engine.formulas.tokens import tokenize, without_comment
from engine.inputs.prior_forms import with_surprise
from engine.model.parser import model_lines
from engine.wording.chances import quoted

LINKED = "Linked()"
_WAS = re.compile(r"# was (.+)")


class PriorLine(NamedTuple):
    """A line that gives an unknown its prior. `target` is all that stands before the ~."""

    number: int
    name: str
    target: str
    rest: str
    indexed: bool

    @property
    def linked(self) -> bool:
        return "".join(without_comment(self.rest).split()) == LINKED

    def put(self, lines: list[str], prior: str) -> None:
        lines[self.number - 1] = f"{self.target}~ {prior}"


def _prior_lines(lines: Sequence[str], columns: Sequence[str]) -> Iterator[PriorLine]:
    """However unfinished the text is."""
    starts = [list(tokenize(line)) for line in lines]
    defined = {tokens[0].text for tokens in starts if len(tokens) > 1 and tokens[1].is_symbol("=")}
    for number, (line, tokens) in enumerate(zip(lines, starts, strict=True), start=1):
        mark = next((token for token in tokens if token.is_symbol("~")), None)
        if mark and tokens[0].kind == "name" and (name := tokens[0].text) not in defined and name not in columns:
            yield PriorLine(number, name, line[: mark.start], line[mark.end :].strip(), tokens[1] is not mark)


def _read(recipe: Recipe) -> tuple[list[str], dict[str, PriorLine]]:
    lines = model_lines(str(recipe.options.get(MODEL.key, "")))
    columns = () if recipe.outline is None else recipe.outline.names
    return lines, {line.name: line for line in _prior_lines(lines, columns)}


def suits(belief: Belief) -> bool:
    return belief.proper and belief.sd != 0


def with_link(recipe: Recipe, link: Link, name: str) -> Recipe:
    """The prior that the link replaces stays in a comment."""
    lines, priors = _read(recipe)
    if (line := priors.get(name)) and not line.linked:
        line.put(lines, f"{LINKED}  # was {line.rest}" if line.rest else LINKED)
    return MODEL.write(recipe, "\n".join(lines)).with_value("priors", name, link.stored)


def without_link(recipe: Recipe, name: str) -> Recipe:
    """The prior that it replaced comes back."""
    lines, priors = _read(recipe)
    if (line := priors.get(name)) and line.linked:
        was = _WAS.search(line.rest)
        line.put(lines, was[1] if was else "")
    return MODEL.write(recipe, "\n".join(lines)).with_value("priors", name, None)


@dataclass(frozen=True)
class LinkedPriorsInput(Input):
    """`unknowns` could each take a link, and those in `linked` have one."""

    kind = "linked_priors"
    unknowns: Sequence[str]
    linked: Sequence[str]

    @classmethod
    def of(cls, recipe: Recipe) -> "LinkedPriorsInput":
        return cls(tuple(_read(recipe)[1]), tuple(recipe.priors))

    def link_places(self, belief: Belief) -> Sequence[LinkPlace]:
        names = self.unknowns if suits(belief) else ()
        return [LinkPlace(f"The prior on {name}", partial(with_link, name=name)) for name in names]


class Resolved(NamedTuple):
    """The text with a distribution for each link. `joint` are the priors that keep their dependence on each other."""

    text: str
    joint: Sequence[str] = ()


def resolved(recipe: Recipe) -> Resolved:
    text = MODEL.read(recipe)
    if not recipe.priors and "Linked" not in text:
        return Resolved(text)
    lines, priors = _read(recipe)
    for name in recipe.priors:
        _refuse_stray(recipe, name, priors.get(name))
    joint = JointPriors()
    for name, line in priors.items():
        if not line.linked:
            continue
        if (link := Link.of(recipe.priors.get(name))) is None:
            raise error_at(line.number, f'"{name}" has no link yet. Press From another analysis…, or state a prior.')
        with blaming(f"priors.{name}"):
            linked = follow(recipe, link)
            prior = _prior(linked)
        line.put(lines, prior.text() if line.indexed else joint.text(name, name, linked, prior))
    return Resolved("\n".join(lines), joint.keys)


def _refuse_stray(recipe: Recipe, name: str, line: PriorLine | None) -> None:
    if Link.of(recipe.priors[name]) is None:
        message = f'A custom model states its priors in its text. Move "{name}" there from [priors], which holds links.'
        raise InputError(message, field=f"priors.{name}")
    if line is None or not line.linked:
        message = f'No line uses this link. Write "{quote_name(name)} ~ {LINKED}", or remove the link.'
        raise InputError(message, field=f"priors.{name}")


def _prior(linked: Linked) -> Distribution:
    link = linked.link
    if not suits(linked.quantity.belief):
        raise InputError(
            f"{quoted(link.quantity)} in {quoted(linked.source.name)} cannot be a prior, as it is either certain or "
            "without limits. Link to another."
        )
    return with_surprise(linked.distribution, link, linked.distribution.support)
