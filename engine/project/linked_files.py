"""Reads a recipe together with the recipes that it is linked to."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from engine.contract.links import Link, with_links
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.project.linking import DEEPEST_LINKS

MOST_FILES = 200


class LinkedFiles:
    """Each file is read once. A link that leads nowhere is kept with its fault, which shows at its own field."""

    def __init__(self, read_alone: Callable[[Path], Recipe]) -> None:
        self._read_alone = read_alone
        self._read: dict[Path, Recipe | InputError] = {}
        self._names: set[str] = set()

    @property
    def paths(self) -> list[Path]:
        return list(self._read)

    def read(self, path: Path, within: tuple[Path, ...] = ()) -> Recipe:
        sources: dict[str, Recipe] = {}

        def followed(link: Link) -> Link:
            if not link.live:
                return link
            try:
                source = self._source(path.parent / link.source, (*within, path.resolve()))
            except InputError as error:
                return link.with_parts(fault=error.message)
            sources[source.id] = source
            return link.with_parts(source=source.id)

        recipe = with_links(self._named_apart(self._read_alone(path)), followed)
        return replace(recipe, sources=sources)

    def _named_apart(self, recipe: Recipe) -> Recipe:
        """A name seeds an analysis's draws, so two of one name would be taken to move together."""
        names = chain([recipe.name], (f"{recipe.name} {number}" for number in count(2)))
        name = next(name for name in names if name not in self._names)
        self._names.add(name)
        return replace(recipe, name=name)

    def _source(self, given: Path, within: tuple[Path, ...]) -> Recipe:
        if given.suffix.lower() != ".toml" or "\0" in str(given):
            raise InputError(f'"{given.name}" is not a recipe. Link to a file whose name ends in .toml.')
        path = given.resolve()
        if path in within:
            raise InputError(f'"{path.name}" would rest on itself. Link to another analysis.')
        if path not in self._read:
            if len(within) > DEEPEST_LINKS or len(self._read) >= MOST_FILES:
                raise InputError(f"Links are followed {DEEPEST_LINKS} deep, and to {MOST_FILES} files. Use fewer.")
            try:
                self._read[path] = self.read(path, within)
            except InputError as error:
                self._read[path] = InputError(f'In "{path.name}": {error.message}' if path.is_file() else error.message)
        if isinstance(found := self._read[path], InputError):
            raise found
        return found
