"""`priorwise run --timing`: how long an answer takes once the program has started."""

import time
from importlib import import_module

from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.mcmc.compiling import load_kernels
from engine.running.catalogue import analysis_named


class Timing:
    """Starts the clock after the imports and the kernels, which an open window has behind it."""

    def __init__(self, recipe: Recipe) -> None:
        analysis_named(recipe.analysis)
        import_module("engine.mcmc.run")
        load_kernels()
        self._started = time.perf_counter()

    def seconds(self, finding: Finding) -> dict[str, float]:
        sampling = finding.sampling.sampling_cpu if finding.sampling else 0.0
        return {"wall": time.perf_counter() - self._started, "sampling_cpu": sampling}
