"""Check a trace long enough to be read in parallel and sorted in runs. Usage: large.py TOOL"""

import random
import subprocess
import sys

from compare import brute_force, draw_records
from forms import FORMS


def main(tool: str) -> None:
    # Reads by one thread, at falling times, in blocks that no other record has.
    filler = "".join(f"1,{7000 + i % 3 * i},{10**15 - i},R\n" for i in range(50_000)).encode() * 9
    draw = random.Random(2)
    records = [record for _ in range(9) for record in draw_records(draw)]
    expected = brute_force(records, 5)
    assert len(expected) > 100
    half = len(records) // 2
    start = FORMS["commas"](records[:half]) + filler

    def run(text: bytes) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run([tool, "trace", "-"], input=text, capture_output=True)

    # The second header changes the order of the columns across a cut.
    swapped = b"".join(b"%d,R,1,7000\n" % (10**15 + i) for i in range(1000)) * 400
    header, rows = FORMS["other order"](records[half:]).split(b"\n", 1)
    for rest in (filler + FORMS["no header"](records[half:]), header + b"\n" + swapped + rows):
        assert len(start + rest) > 17 << 20
        assert run(start + rest).stdout.decode().splitlines() == expected

    faulty = start + filler + b"1,2,3\n"
    assert b"<stdin>:%d: expected 4 fields" % faulty.count(b"\n") in run(faulty).stderr


if __name__ == "__main__":
    main(*sys.argv[1:])
