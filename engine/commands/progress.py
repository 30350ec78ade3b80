"""A progress bar for long runs on a terminal."""

from tqdm import tqdm

from engine.mcmc.snapshot import Snapshot

_STAGES = {"compiling": "Preparing the sampler", "warming": "Warming up"}


class ProgressBar:
    """Appears on standard error after half a second, if that is a terminal, and is wiped at the end."""

    def __init__(self) -> None:
        self._bar: tqdm[None] | None = None

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def show(self, run: Snapshot) -> None:
        if self._bar is None:
            self._bar = tqdm(total=1, delay=0.5, leave=False, disable=None, miniters=0, bar_format="{l_bar}{bar}|")
        stage = _STAGES.get(run.state, f"Sampling, {run.count:,} of {run.target:,} draws a chain")
        self._bar.set_description_str(f"{stage} ", refresh=False)
        self._bar.update(run.progress - self._bar.n)
