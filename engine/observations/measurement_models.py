"""Measurements in the model language. Groups share their observed lines, so those hold no number of one group's."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import astuple

import numpy as np

from engine.beliefs.distribution import Distribution, number_text
from engine.beliefs.families import LogFlat, truncate
from engine.exact.measurement import NormalInverseGamma
from engine.exact.shapes.likelihood import ShapedLikelihood, log_share
from engine.exact.shapes.populations import switch, weighed_text
from engine.exact.shapes.rows import MomentRows
from engine.figures.marks import Values
from engine.observations.kind import EFFECTIVE, Naming
from engine.observations.observed import Observed
from engine.observations.readings import data_and_spread, reduce_rounded

_ALMOST_NOTHING = 1e-9


class WrittenRows(ABC):
    """`words` name the model for a methods paragraph."""

    words = "Normal likelihood"

    def __init__(self, observed: Observed) -> None:
        self._observed = observed
        self._data, self._spread = data_and_spread(observed)
        self._remark = f"  # n is {EFFECTIVE}" if observed.design_effect > 1 else ""

    def unknown_lines(self, prior: Distribution, name: Naming) -> list[str]:
        spread = self._spread
        if isinstance(spread, NormalInverseGamma):
            return self._joint_lines(spread, name)
        lines = [f"{name('mean')} ~ {truncate(prior, *self._observed.likelihood.support).text()}"]
        if isinstance(spread, float):
            return lines if self._data.empty else [*lines, f"{name('sd')} = {number_text(spread, None)}"]
        return lines if self._data.empty and not spread.proper else lines + self._sd_lines(spread, name)

    def _joint_lines(self, prior: NormalInverseGamma, name: Naming) -> list[str]:
        mean, count, shape, scale = (number_text(value, None) for value in astuple(prior))
        return [
            f"{name('mean')} ~ Normal({mean}, {name('sd')} / sqrt({count}))",
            f"{name('sd')} = sqrt({name('variance')})",
            f"{name('variance')} ~ InverseGamma({shape}, {scale})",
        ]

    def _sd_lines(self, prior: Distribution, name: Naming) -> list[str]:
        return [f"{name('sd')} ~ {prior.text()}"]

    @abstractmethod
    def observed_lines(self, name: Naming) -> list[str]: ...

    @abstractmethod
    def columns(self) -> Mapping[str, Values]: ...

    def _one_row(self, **cells: float) -> dict[str, Values]:
        return {role: np.full(int(not self._data.empty), float(cell)) for role, cell in cells.items()}


class _NormalValues(WrittenRows):
    def observed_lines(self, name: Naming) -> list[str]:
        return [f"value ~ Normal({name('mean')}, {name('sd')})"]

    def columns(self) -> Mapping[str, Values]:
        return {"value": self._observed.values}


class _NormalSummary(WrittenRows):
    def observed_lines(self, name: Naming) -> list[str]:
        return [
            f"average ~ Normal({name('mean')}, {name('sd')} / sqrt(n)){self._remark}",
            f"squares ~ Gamma(freedom / 2, 0.5 / {name('sd')}^2)  # the sum of squared distances from the average",
        ]

    def columns(self) -> Mapping[str, Values]:
        count, mean, squares = astuple(self._data)
        return self._one_row(average=mean, n=count, squares=squares or 1e-100, freedom=max(count - 1, _ALMOST_NOTHING))


class _Shaped(WrittenRows):
    def __init__(self, observed: Observed, likelihood: ShapedLikelihood) -> None:
        super().__init__(observed)
        self._models = likelihood.models
        self._families = likelihood.families

    def _joint_lines(self, prior: NormalInverseGamma, name: Naming) -> list[str]:
        """The mean comes first here, so that its prior can be cut to the values that it can take."""
        mean, count, shape, scale = (number_text(value, None) for value in astuple(prior))
        return [
            f"{name('mean')} ~ {truncate(prior.mean_margin, *self._models[0].support).text()}",
            f"{name('sd')} = sqrt({name('variance')})",
            f"{name('variance')} ~ InverseGamma({shape} + 0.5, {scale} + {count} * ({name('mean')} - {mean})^2 / 2)",
        ]

    def _sd_lines(self, prior: Distribution, name: Naming) -> list[str]:
        ranges = [log_share(spreads) for rows in self._models if (spreads := rows.relative_spreads)]
        if not (ranges and isinstance(prior, LogFlat)):
            return super()._sd_lines(prior, name)
        low = f"{ranges[0][0]:.4g}"
        first, last = (f"{each[1]:.4g}" for each in (ranges[0], ranges[-1]))
        high = first if first == last else f"where({name(switch(self._families))}, {last}, {first})"
        origin = self._models[0].origin
        distance = f"abs({name('mean')} - {number_text(origin, None)})" if origin else name("mean")
        return [
            f"{name('log_share')} ~ Uniform({low}, {high})  # log(cv² / (1 + cv²)), where cv is sd / {distance}",
            f"{name('sd')} = {distance} / sqrt(exp(-{name('log_share')}) - 1)",
        ]


class _FamilyValues(_Shaped):
    @property
    def words(self) -> str:  # type: ignore[override]
        names = " and ".join(family.name for family in self._families).capitalize()
        words = f"{names} likelihoods, weighed by the data," if len(self._families) > 1 else f"{names} likelihood"
        return f"{words} censored at the detection limit," if self._censored else words

    @property
    def _censored(self) -> bool:
        return "below" in self._observed.extras

    def unknown_lines(self, prior: Distribution, name: Naming) -> list[str]:
        lines = super().unknown_lines(prior, name)
        return [*lines, f"{name(switch(self._families))} ~ Bernoulli(0.5)"] if len(self._families) > 1 else lines

    def observed_lines(self, name: Naming) -> list[str]:
        mean, sd = name("mean"), name("sd")
        if not self._censored:
            return [f"value ~ {weighed_text(self._families, [each.text(mean, sd) for each in self._families], name)}"]
        mirror = "1 / value" if self._families[0].least == 0 else "-value"
        texts = [family.mirrored_text(mean, sd) for family in self._families]
        return [
            f"mirrored = {mirror}  # a value below its limit then lies above",
            f"mirrored ~ {weighed_text(self._families, texts, name)}",
        ]

    def columns(self) -> Mapping[str, Values]:
        return {"value": self._observed.values, **self._observed.extras}


class _Moments(_Shaped):
    words = "Quasi-likelihood from the first four moments"

    def observed_lines(self, name: Naming) -> list[str]:
        distance = f"abs({name('mean')} - origin)"
        precision = f"({distance} / {name('sd')})^2"
        shape = f"n * {precision}"
        return [
            f"distance ~ Gamma({shape} + 1, {shape} / {distance}){self._remark or '  # of the average'}",
            f"scatter ~ Gamma(freedom / 2, freedom / 2 * {precision})  # (the values' sd / distance)²",
        ]

    def columns(self) -> Mapping[str, Values]:
        rows = self._models[0]
        assert isinstance(rows, MomentRows)
        return self._one_row(
            origin=rows.origin, distance=rows.average, n=rows.moments.size, scatter=rows.scatter, freedom=rows.freedom
        )


def written_rows(observed: Observed) -> WrittenRows:
    likelihood = observed.likelihood
    if isinstance(likelihood, ShapedLikelihood):
        return (_Moments if isinstance(likelihood.models[0], MomentRows) else _FamilyValues)(observed, likelihood)
    summarised = observed.design_effect > 1 or "squares" in observed.extras or observed.widen is reduce_rounded
    return _NormalSummary(observed) if summarised else _NormalValues(observed)
