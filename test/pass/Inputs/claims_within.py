"""Fails if one recording claims a byte that another does not.

Usage: claims_within.py INNER OUTER
"""

import sys
from pathlib import Path

STRENGTH = ".rW"

inner, outer = (Path(name).read_text().splitlines() for name in sys.argv[1:])
for number, lines in enumerate(zip(inner, outer, strict=True), 1):
    claimed, touched = (line.split()[1] for line in lines)
    if any(STRENGTH.index(a) > STRENGTH.index(b) for a, b in zip(claimed, touched)):
        sys.exit(f"before barrier {number}:\nclaimed {claimed}\ntouched {touched}")
