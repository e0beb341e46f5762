"""RaceWindow's substitutions for another project's lit suite. In its lit.cfg.py:

    lit_config.load_config(config, "PREFIX/share/racewindow/lit.cfg.py")
"""

import shlex
from pathlib import Path
from typing import Any

# lit runs this file with this defined.
config: Any = globals()["config"]

tools = Path(__file__).resolve().parents[2] / "bin"


def tool(name: str) -> str:
    return shlex.quote(str(tools / name))


# lit tries these in order, so a name comes before any that it starts with.
config.substitutions += [
    ("%rwcxx", tool("racewindow-c++")),
    ("%rwcc", tool("racewindow-cc")),
    ("%racewindow-pinned", tool("racewindow") + " replay --any-build"),
    ("%racewindow", tool("racewindow")),
]
config.available_features.add("racewindow")
