"""What docs/sampler.md shows to programmers is there, where it says."""

import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

from engine.mcmc.sampler import Sampler, Settings
from tests.engine.mcmc.harness import finish, model_of

PAGE = (
    (Path(__file__).parents[3] / "docs" / "sampler.md").read_text(encoding="utf-8").partition("## For programmers")[2]
)
RELEASED = {
    "engine.model.build": ["build_model"],
    "engine.model.parser": ["quote_name", "quote_text"],
    "engine.mcmc.sampler": ["Sampler", "Settings"],
    "engine.mcmc.space": ["FreeSpace"],
}


@pytest.mark.parametrize("module", RELEASED)
def test_the_released_imports_are_shown_and_work(module):
    assert module in PAGE
    for name in RELEASED[module]:
        assert name in PAGE
        assert callable(resolve_name(f"{module}:{name}"))


def test_every_dotted_name_on_the_page_can_be_imported():
    assert all(resolve_name(name) for name in re.findall(r"engine(?:\.\w+)+", PAGE))


def members(heading):
    """The names in the first column of the table under the heading."""
    rows = PAGE.partition(heading)[2].partition("\n\n")[0].splitlines()[2:]
    return [name for row in rows for name in re.findall(r"`(\w+)", row.split("|")[1])]


@pytest.mark.usefixtures("kernels")
def test_every_member_on_the_page_is_there():
    model = model_of("m ~ Normal(0, 1); y ~ Normal(m, 1)", y=[1.0])
    shown = [
        (model, members("On a `Model`")),
        (finish(model), members("On a `Snapshot`")),
        (Sampler(Settings()), ["sample", "pause", "resume", "stop", "cancel", "extend"]),
    ]
    for owner, names in shown:
        assert len(names) > 5
        assert [name for name in names if not hasattr(owner, name)] == []
