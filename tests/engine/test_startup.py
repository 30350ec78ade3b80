import json
import os
import subprocess
import sys

import pytest

STARTED = """
import builtins, gc, json, os, sys, main
plain_import, numpy_early = builtins.__import__, "numpy" in sys.modules
main.start("gui.session.job")
print(json.dumps({
    "numpy before the measures": numpy_early,
    "hooked": builtins.__import__ is not plain_import,
    "collecting": gc.isenabled(),
    "exempt": gc.get_freeze_count() > 0,
    "threads": os.environ["OPENBLAS_NUM_THREADS"],
}))
"""


@pytest.mark.parametrize(("own", "threads"), [({}, "1"), ({"OPENBLAS_NUM_THREADS": "2"}, "2")])
def test_a_start_leaves_plain_imports_a_working_collector_and_the_users_own_threads(pytestconfig, own, threads):
    environment = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"} | own
    printed = subprocess.check_output([sys.executable, "-c", STARTED], cwd=pytestconfig.rootpath, env=environment)
    assert json.loads(printed) == {
        "numpy before the measures": False,
        "hooked": False,
        "collecting": True,
        "exempt": True,
        "threads": threads,
    }
