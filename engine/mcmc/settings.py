"""What a user can ask of the sampler, and the limits."""

from dataclasses import dataclass

from engine.errors import InputError

MAX_CHAINS = 32
MAX_DRAWS = 5_000_000
MAX_SEED = 2**63 - 1
MEMORY_BUDGET = 1_000_000_000  # bytes of kept draws
METHODS = ("auto", "nuts", "metropolis")


@dataclass(frozen=True)
class Settings:
    chains: int = 4
    draws: int = 1000  # a chain, at least
    seed: int = 1
    method: str = "auto"

    def __post_init__(self) -> None:
        for name, low, high in (("chains", 1, MAX_CHAINS), ("draws", 1, MAX_DRAWS), ("seed", 0, MAX_SEED)):
            value = getattr(self, name)
            if type(value) is not int or not low <= value <= high:
                message = f'"{name}" is {str(value)[:30]}. It must be a whole number from {low} to {high:,}.'
                raise InputError(message, field=f"options.{name}")
        if self.method not in METHODS:
            message = f'There is no sampler "{self.method}". Choose "auto", "nuts" or "metropolis".'
            raise InputError(message, field="options.sampler")

    def most_draws(self, quantities: int) -> int:
        """How many draws a chain fit the memory budget."""
        return min(MAX_DRAWS, MEMORY_BUDGET // (8 * self.chains * quantities))

    def check_memory(self, quantities: int) -> None:
        if self.draws > (most := self.most_draws(quantities)):
            raise InputError(
                f"{self.draws:,} draws of {quantities:,} quantities in {self.chains} chains would take more than "
                f"{MEMORY_BUDGET / 1e9:g} GB of memory. Ask for at most {most:,} draws.",
                field="options.draws",
            )
