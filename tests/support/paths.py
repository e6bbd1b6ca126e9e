"""Where the shared data and the installed command are."""

import os
import sysconfig
from pathlib import Path

SHARED = Path(__file__).resolve().parents[3] / "shared"
STLSMITH = str(Path(sysconfig.get_path("scripts")) / "stlsmith")
# An installed package has its bytecode cached; a checkout has to be allowed to write it.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
