"""The working scale, on which the parts of a series add up."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from engine.figures.marks import Values


@dataclass(frozen=True)
class Scale:
    name: Literal["plain", "log", "logit"]

    def forward(self, levels: Values) -> Values:
        return {"plain": np.asarray, "log": np.log, "logit": logit}[self.name](levels)

    def back(self, working: Values) -> Values:
        return {"plain": np.asarray, "log": np.exp, "logit": expit}[self.name](working)
