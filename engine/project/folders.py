"""Where Priorwise keeps what is not in any project: its settings, autosaved work and log of faults."""

import os
from pathlib import Path


def own_folder() -> Path:
    if chosen := os.environ.get("PRIORWISE_HOME"):
        return Path(chosen)
    from platformdirs import user_data_path

    return user_data_path("Priorwise", appauthor=False)
