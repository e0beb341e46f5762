"""Compare `racewindow trace` with brute force, in every form. Usage: compare.py TOOL CSV"""

import csv
import random
import subprocess
import sys
from collections.abc import Sequence

from forms import FORMS, Record


def brute_force(records: Sequence[Record], window: int) -> list[str]:
    ordered = sorted(records, key=lambda record: record[1:3])
    return [
        f"Conflicting threads [{earlier[0]}, {thread}]"
        for index, (thread, block, time, op) in enumerate(ordered)
        for earlier in reversed(ordered[:index])
        if earlier[1] == block
        and earlier[0] != thread
        and time - earlier[2] <= window
        and "W" in (op, earlier[3])
    ]


def check(tool: str, name: str, records: Sequence[Record], window: int) -> int:
    """Returns the number of conflicts."""
    text = FORMS[name](records)
    command = [tool, "trace", "--window", str(window), "-"]
    done = subprocess.run(command, input=text, capture_output=True)
    expected = brute_force(records, window)
    found = (done.returncode, done.stderr, done.stdout.decode().splitlines())
    if found != (66 if expected else 0, b"", expected):
        sys.exit(f"'{name}' with window {window} gave {found[:2]} for {text[:300]!r}")
    return len(expected)


def draw_records(draw: random.Random) -> list[Record]:
    def pool(size: int, bits: int) -> list[int]:
        """Dense runs at a few magnitudes, up to the largest number allowed."""
        bases = [draw.choice([0, 2**bits - size, 10 ** draw.randrange(19) - 1]) for _ in range(2)]
        return [draw.choice(bases) + draw.randrange(size) for _ in range(size)]

    threads = pool(draw.choice([2, 3, 9]), 63)
    blocks = pool(draw.choice([1, 4, 60]), 64)
    times = pool(draw.choice([1, 30, 400]), 64)
    operations = draw.choice(["RW", "RRRRRRW", "W"])
    records = [
        (draw.choice(threads), draw.choice(blocks), draw.choice(times), draw.choice(operations))
        for _ in range(draw.choice([1, 20, 120, 300]))
    ]
    return sorted(records, key=lambda record: record[2]) if draw.random() < 0.3 else records


def main(tool: str, path: str) -> None:
    with open(path) as file:
        reference = [(int(t), int(b), int(c), op) for t, b, c, op in list(csv.reader(file))[1:]]
    draw = random.Random(1)
    conflicts = 0
    for name in FORMS:
        assert check(tool, name, reference, 5) == 2
        for _ in range(6):
            window = draw.choice([0, 1, 5, 50, 2**64 - 1])
            conflicts += check(tool, name, draw_records(draw), window)
    assert conflicts > 10000


if __name__ == "__main__":
    main(*sys.argv[1:])
