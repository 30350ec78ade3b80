"""Prints a diagram of cards and arrows as shapes and real text."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import PatchCollection
from matplotlib.patches import FancyBboxPatch, Patch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform

from engine.figures.diagram import ARROW_WIDTH, TEXT_SIZE, Diagram, Shape, Words, arrow_colour, drawn
from engine.figures.palette import Palette
from engine.figures.printing.lettering import Face, PlacedText, Plot

_LARGEST = 1.1  # times the size of other figures' text
_SMALLEST_TEXT = 1.0  # points, below which matplotlib cannot set it


class PrintedDiagram(NamedTuple):
    diagram: Diagram
    plot: Plot
    palette: Palette

    @property
    def _across(self) -> float:
        return min(self.plot.area.width / self.diagram.bounds.width, _LARGEST * self.plot.pixel)

    @property
    def _scale(self) -> float:
        return min(self._across, self.plot.area.height / self.diagram.bounds.height)

    @property
    def squeeze(self) -> float:
        """How much larger a taller page would make it, as a small loss: it must never outweigh lost text."""
        return (1 - self._scale / self._across) / 10

    @property
    def _to_page(self) -> Affine2D:
        area = self.plot.area
        x, y = self.diagram.bounds.middle
        centred = Affine2D().translate(-x, -y).scale(self._scale)
        return centred.translate(area.left + area.width / 2, area.top + area.height / 2)

    def _parts(self) -> Iterator[Shape | Words]:
        return (part for card in self.diagram.cards for part in drawn(card, self.palette))

    def words(self) -> Iterator[PlacedText]:
        scale = self._scale
        to_page = self._to_page
        for part in self._parts() if TEXT_SIZE * scale >= _SMALLEST_TEXT else ():
            if isinstance(part, Words):
                x, y = to_page.transform((part.rect.left + part.align * part.rect.width, part.rect.middle[1]))
                lines = Face(0.95 * TEXT_SIZE * scale, part.bold).wrapped(part.text, part.rect.width * scale)
                yield from lines.at(x, y, part.colour, (part.align, 0.5))

    def artist(self, page: Transform) -> Artist:
        scale = self._scale
        colour = arrow_colour(self.palette)
        patches: list[Patch] = []
        for arrow in self.diagram.arrows:
            path = Path(np.array(arrow.path), [Path.MOVETO, *[Path.CURVE4] * (len(arrow.path) - 1)])
            patches.append(PathPatch(path, facecolor="none", edgecolor=colour, linewidth=ARROW_WIDTH * scale))
            patches.append(Polygon(np.array(arrow.head), facecolor=colour, linewidth=0))
        for part in self._parts():
            if isinstance(part, Shape):
                left, top, width, height = part.rect
                style = f"round,pad=0,rounding_size={part.radius}" if part.radius else "square,pad=0"
                patch = FancyBboxPatch((left, top), width, height, style, facecolor=part.fill)
                patch.set(edgecolor=part.edge or "none", linewidth=scale)
                patches.append(patch)
        return PatchCollection(patches, match_original=True, snap=False, transform=self._to_page + page)
