"""What the bundle runs. It undoes two of PyInstaller's settings, then starts Priorwise."""

import os
import sys

import platformdirs

from main import main

# Otherwise matplotlib would list the system's fonts afresh at every start.
os.environ["MPLCONFIGDIR"] = str(platformdirs.user_cache_path("priorwise", appauthor=False) / "matplotlib")
if sys.platform == "linux":  # programs that we start must use the system's libraries, not ours
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
sys.exit(main())
