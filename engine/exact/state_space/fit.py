"""Fits a series, and answers questions about it without refitting."""

import numpy as np

from engine.errors import InputError
from engine.exact.state_space.results import Band, Forecast, Incident, Predictions, Season, harmonics
from engine.exact.state_space.scales import Scale
from engine.exact.state_space.series import FEWEST_TIMES, Assumptions, Series
from engine.figures.marks import Values

DRAWS = 4000


class SeriesFit:
    """Least squares on a line, seasons and steps."""

    scale: Scale
    level: Band  # for each row, without season, events or noise
    expected: Values  # for each row and a size of 1, with season, events and controls
    now: Values  # DRAWS draws of the level at the last row
    growth: Values  # and of its change in one unit of time there
    incidents: list[Incident]  # those to claim, in time order
    seasons: list[Season]  # those to claim
    trend_log_odds: float  # of a steady rise or fall
    wandering_log_odds: float  # that the level drifts at random
    correlated_log_odds: float  # that each row's noise resembles the last
    moving_log_odds: float  # of any trend, wandering, step or turn, against a level that stays put
    coefficients: Band  # of the events and then the controls; read `mean` and `sd`
    noise_sd: float  # on the working scale, for a typical row
    speed: float  # the sd of the level's move in one unit of time, in the data's units

    def __init__(self, series: Series, assumed: Assumptions) -> None:
        self.series, self.assumed = series, assumed
        seen = np.isfinite(series.values) & (series.sizes > 0)
        if len(np.unique(series.times[seen])) < FEWEST_TIMES:
            raise InputError(f"There are too few rows. Enter some at {FEWEST_TIMES} different times.", field="table")
        self.scale = Scale({"measurement": "plain", "counts": "log", "rate": "logit"}[series.kind])
        shares = (series.values + 0.5) / (series.sizes + (series.kind == "rate"))
        working = self.scale.forward(series.values if series.kind == "measurement" else shares)
        self._periods = [period for period in assumed.periods or () if 2 * period <= np.ptp(series.times)]
        self._steps: list[int] = []
        while True:
            design, self._own = self._design(series.times, assumed.events, assumed.controls)
            inverse = np.linalg.pinv(design[seen].T @ design[seen])
            self._mean = inverse @ design[seen].T @ working[seen]
            errors = np.where(seen, working - design @ self._mean, 0)
            self.noise_sd = float(errors[seen].std()) + 1e-9
            tails = np.cumsum((design * seen[:, None])[::-1], axis=0)[::-1]
            information = tails[:, 0] - ((tails @ inverse) * tails).sum(axis=1)
            scores = abs(np.cumsum(errors[::-1])[::-1]) / np.sqrt(information.clip(0.1)) / self.noise_sd
            if scores.max() < 4.5 or len(self._steps) > 5 or "step" not in assumed.incidents:
                break
            self._steps.append(int(scores.argmax()))
        covariance = inverse * self.noise_sd**2
        self._draws = np.random.default_rng(0).multivariate_normal(self._mean, covariance, DRAWS)
        own, sds = design * self._own, np.sqrt(covariance.diagonal())
        self.level = Band(own @ self._mean, np.sqrt(((own @ covariance) * own).sum(axis=1)), self.scale)
        self._fitted, self._errors = design @ self._mean, np.where(seen, errors, np.nan)
        self.expected = self.scale.back(self._fitted)
        self.now = self.scale.back(self._draws @ own[-1])
        self.growth = self.scale.back(self._draws @ own[-1] + self._draws[:, 1]) - self.now
        middle = self.level.middle
        self.incidents = [
            Incident("step", row, 5.0, self._mean[k], sds[k], middle[row - 1], middle[row], row, row)
            for row, k in sorted((row, k) for k, row in enumerate(self._steps, 2))
        ]
        self.seasons, at = [], 2 + len(self._steps)
        for period in self._periods:
            part = slice(at, at := at + min(int(period) - 1, 12))
            if (log_odds := float(((self._mean[part] / sds[part]) ** 2 / 2 - 2).sum())) > 2:
                self.seasons.append(Season(period, log_odds, self._mean[part]))
        self.coefficients = Band(self._mean[at:], sds[at:], Scale("plain"))
        self.trend_log_odds = self.moving_log_odds = float((self._mean[1] / (sds[1] + 1e-300)) ** 2 / 2 - 3)
        self.wandering_log_odds = self.correlated_log_odds = -5.0
        self.speed = 0.0

    def _design(self, times: Values, events: Values | None, controls: Values | None) -> tuple[Values, Values]:
        own = [np.ones(len(times)), (times - self.series.times[0]) * self.assumed.trend]
        own += [times >= self.series.times[row] for row in self._steps]
        others = [harmonics(times, period, min(int(period) - 1, 12)) for period in self._periods]
        if self.assumed.events is not None:
            others.append(np.zeros((len(times), self.assumed.events.shape[1])) if events is None else events)
        design = np.column_stack([*own, *others, *([] if controls is None else [controls])])
        return design, 1.0 * (np.arange(design.shape[1]) < len(own))

    @property
    def one_step(self) -> Predictions:
        sd = np.full(len(self._fitted), self.noise_sd)
        return Predictions(self._fitted, sd, self.scale, self._errors / sd)

    def forecast(
        self, times: Values, sizes: Values | None = None, events: Values | None = None, controls: Values | None = None
    ) -> Forecast:
        """At rising times after the last row's. Sizes are 1 unless given. A fit with controls needs theirs."""
        rng = np.random.default_rng(1)
        sizes = np.ones(len(times)) if sizes is None else sizes
        design, own = self._design(times, events, controls)
        expected = self._draws @ design.T
        noisy = self.scale.back(expected + rng.normal(0, self.noise_sd, expected.shape))
        observed = noisy if self.series.kind == "measurement" else np.round(noisy * sizes)
        return Forecast(self.scale.back(self._draws @ (design * own).T), self.scale.back(expected), observed)
