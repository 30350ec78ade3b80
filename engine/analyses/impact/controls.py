"""How the controls are used, and which of them changed at the start themselves.

A peer is the same kind of figure as the series, such as another region's sales. The series is modelled as a ratio to
its peers' total, which is a difference in differences on the log scale. A fitted slope would be too shallow, since the
peers are noisy too, and would then miss part of any rise that all share. Other controls are regressors.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.analyses.impact.reading import PanelData
from engine.figures.marks import Values
from engine.tables.row_caches import row_cache

_MOST_REGRESSORS = 8
_ROWS_A_REGRESSOR = 5
_ROWS_A_CONTRAST = 15
_CLEAR_FACTOR = 2.5  # times the median singular value (Gavish and Donoho, 2014)
_CLEAR_SCORE = 3.0
_NOISIER = 2.5, 4.0  # the most by which a column may raise the variance, and that of the changes, and be a peer
_LEAST_TOTAL = 0.02  # of its average, for a ratio to it to be steady
_JURY = 3  # peers, from which an odd one out can be told
_FALSE_ALARMS = 0.01


class ControlChoice(NamedTuple):
    """Places among a panel's controls. It can key a cache.

    If `parallel`, the series moves in proportion to the peers' total, and otherwise that is a regressor. `contrasts`
    is how many principal components of the peers' shares are regressors too (Xu, 2017).
    """

    peers: tuple[int, ...] = ()
    others: tuple[int, ...] = ()
    parallel: bool = False
    contrasts: int = 0

    @property
    def used(self) -> list[int]:
        return sorted([*self.peers, *self.others])

    def baseline(self, panel: PanelData) -> Values:
        """What the series is divided by. It averages 1."""
        return _total(panel, self.peers) if self.parallel else np.ones(len(panel.series))

    def regressors(self, panel: PanelData) -> Values | None:
        columns = [panel.controls[:, self.others]]
        if self.peers and not self.parallel:
            columns.append(_total(panel, self.peers)[:, None])
        if self.contrasts:
            columns.append(_components(panel, self.peers)[0][:, : self.contrasts])
        regressors = np.hstack(columns)
        return regressors if regressors.size else None


def _relative(values: Values) -> Values:
    means = np.abs(values).mean(axis=0)
    return values / np.where(means, means, 1)


def _total(panel: PanelData, peers: tuple[int, ...]) -> Values:
    """Columns may each have units of their own, so they count equally."""
    controls = panel.controls[:, peers]
    return _relative((controls if panel.treated else _relative(controls)).sum(axis=1))


@row_cache(maxsize=4)
def _components(panel: PanelData, peers: tuple[int, ...]) -> tuple[Values, Values]:
    """Of how the peers depart from their total, as columns, and the size of each. Controls alone go into them."""
    shares = _relative(panel.controls[:, peers]) / np.maximum(_total(panel, peers), _LEAST_TOTAL)[:, None]
    directions, sizes, _ = np.linalg.svd(shares - shares.mean(axis=0), full_matrices=False)
    real = sizes > 1e-9
    directions = directions[:, real][:, :_MOST_REGRESSORS]
    return directions * np.sign(directions[0]), sizes[real]


def _correlations(columns: Values, other: Values) -> Values:
    columns, other = columns - columns.mean(axis=0), other - other.mean()
    return np.asarray(other @ columns / np.sqrt((columns**2).sum(axis=0) * (other @ other) + 1e-300))


class Suspects(NamedTuple):
    """Controls that changed at the start: unlike their peers if `odd`, and with too few to tell if `doubtful`."""

    odd: tuple[int, ...] = ()
    doubtful: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Controls:
    """A panel's controls as they look from a start at point `first`. Points from `stop` on do not count."""

    panel: PanelData
    first: int
    stop: int

    def _adjusted(self, columns: Values) -> Values:
        """Relative to their means, and without a weekday or hourly pattern, which the model takes care of."""
        series = self.panel.series
        columns = _relative(columns[: self.stop])
        cycle = next((each.rows for each in series.seasons if each.cycle != "year" and 3 * each.rows <= self.first), 1)
        slots = series.positions[: self.stop].round().astype(int) % cycle
        before = np.eye(cycle)[slots[: self.first]]
        means = before.T @ columns[: self.first] / np.maximum(before.sum(axis=0), 1)[:, None]
        return columns - np.where(before.any(axis=0)[:, None], means, means.mean(axis=0))[slots]

    @cached_property
    def _own(self) -> Values:
        return self._adjusted(self.panel.series.levels[:, None])[: self.first, 0]

    @cached_property
    def _all(self) -> Values:
        return self._adjusted(self.panel.controls)

    @cached_property
    def flat(self) -> list[int]:
        """Those that never varied before the start, so that nothing can be learned of them."""
        return np.flatnonzero(np.ptp(self.panel.controls[: self.first], axis=0) == 0).tolist()

    @cached_property
    def _is_peer(self) -> np.ndarray:
        panel = self.panel
        if panel.treated:
            return np.ones(len(panel.names), bool)
        own, gaps = self._own, self._own[:, None] - self._all[: self.first]
        alike = gaps.var(axis=0) <= _NOISIER[0] * own.var()
        alike &= np.diff(gaps, axis=0).var(axis=0) <= _NOISIER[1] * np.diff(own).var()
        return np.asarray(alike & (panel.controls.min(axis=0) > 0) & (panel.series.levels.min() >= 0))

    def _is_parallel(self, peers: tuple[int, ...]) -> bool:
        """Unless a slope of 1 lies clearly outside those of the two regressions, which bound the true one (Frisch)."""
        total = _total(self.panel, peers)
        if total.min() <= _LEAST_TOTAL or self.panel.controls[:, peers].min() < 0 or self.panel.series.levels.min() < 0:
            return False
        changes = np.diff(np.column_stack([self._adjusted(total[:, None])[: self.first], self._own]), axis=0)
        with_peers, with_own = _correlations(changes, changes[:, 1] - changes[:, 0])
        return bool(max(with_peers, -with_own) < np.tanh(_CLEAR_SCORE * np.sqrt(1.5 / max(self.first - 4, 1))))

    def _contrasts(self, peers: tuple[int, ...], room: int) -> int:
        """All that there are rows for, and otherwise those that stand above the noise."""
        if len(peers) < 2 or self.panel.controls[:, peers].min() < 0:
            return 0
        room = min(room, self.first // _ROWS_A_CONTRAST)
        sizes = _components(self.panel, peers)[1]
        return min(room, int((sizes > _CLEAR_FACTOR * np.median(sizes)).sum())) if len(sizes) > room else len(sizes)

    @cached_property
    def in_full(self) -> ControlChoice:
        return self._comparison(())

    def comparison(self, without: tuple[int, ...]) -> ControlChoice:
        return self._comparison(without) if without else self.in_full

    def _comparison(self, without: tuple[int, ...]) -> ControlChoice:
        usable = sorted(set(range(len(self.panel.names))) - {*self.flat, *without})
        peers = tuple(at for at in usable if self._is_peer[at])
        others = [at for at in usable if not self._is_peer[at]]
        room = min(max(self.first // _ROWS_A_REGRESSOR, 1), _MOST_REGRESSORS)
        if len(others) > room:
            likeness = np.abs(_correlations(np.diff(self._all[: self.first, others], axis=0), np.diff(self._own)))
            others = sorted(others[at] for at in np.argsort(-likeness)[:room])
        parallel = bool(peers) and self._is_parallel(peers)
        return ControlChoice(peers, tuple(others), parallel, self._contrasts(peers, room - len(others)))

    def _jumped(self, places: list[int], against_each_other: bool) -> tuple[int, ...]:
        """Those whose change at the start, over a short or a long window, is unlike any like it before."""
        sums = np.cumsum(np.vstack([np.zeros(len(places)), self._all[:, places]]), axis=0)
        longest = min(self.stop - self.first, self.first // 4)
        windows = {min(2, longest), longest}
        jumped = np.zeros(len(places), bool)
        for window in windows:
            jumps = sums[2 * window :] - 2 * sums[window:-window] + sums[: -2 * window]
            earlier, at_start = jumps[: self.first - 2 * window + 1], jumps[self.first - window]
            drift = earlier.mean(axis=0)
            earlier, at_start = earlier - drift, at_start - drift
            freedom = max(1.3 * len(earlier) / window - 1, 1)
            if against_each_other:
                earlier, at_start = earlier - earlier.mean(axis=1, keepdims=True), at_start - np.median(at_start)
            variances = (earlier**2).mean(axis=0) * (1 + 1 / freedom)
            if against_each_other:  # each is about as steady as the rest, unless it shows otherwise
                variances = np.maximum(variances, np.median(variances)) * len(places) / (len(places) - 1)
                freedom *= _JURY
            score = -special.stdtrit(freedom, _FALSE_ALARMS / 2 / len(places) / len(windows))
            jumped |= at_start**2 > score**2 * variances + 1e-18
        return tuple(place for place, did in zip(places, jumped, strict=True) if did)

    @cached_property
    def suspects(self) -> Suspects:
        peers, others = self.in_full[:2]
        odd = self._jumped(list(peers), against_each_other=True) if len(peers) >= _JURY else ()
        alone = [*others, *(peers if len(peers) < _JURY else ())]
        doubtful = self._jumped(alone, against_each_other=False) if alone else ()
        return Suspects(odd, doubtful) if 2 * len(odd) < len(peers) else Suspects((), (*odd, *doubtful))
