#!/usr/bin/env python3
"""Time `racewindow trace` against a plain std::sort-and-scan program with iostreams.

Times are end to end, from a file in the page cache. Both must print the same.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from harness.cli import Table, make_parser, positive, run_main, select
from harness.process import Failure, call_script, measure
from harness.variants import BENCHMARKS, FINDING_EXIT_CODE, find_variants

# The number of blocks, and the order of the times.
SHAPES = {
    "1k-blocks": "1000 sorted",
    "1m-blocks": "1000000 sorted",
    "1k-blocks-shuffled": "1000 shuffled",
    "1m-blocks-shuffled": "1000000 shuffled",
}

BUILD = """
$CC -O2 -I"$HERE/include" -o generate "$HERE/trace/generate.c"
$CXX -O2 -o baseline "$HERE/trace/baseline.cpp"
"""


def main(args: argparse.Namespace) -> int:
    native = find_variants(args.build)[0]
    commands = [["./baseline", "input"], [str(args.build / "bin/racewindow"), "trace", "input"]]
    names = select(SHAPES, args.only)
    table = Table("Trace", "conflicts", "plain s", "racewindow s", "racewindow MiB", "faster")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        call_script(BUILD, folder, {"CC": native.cc, "CXX": native.cxx, "HERE": str(BENCHMARKS)})
        for name in names:
            call_script(f"./generate {args.records} {SHAPES[name]} > input; sync input", folder, {})
            runs = [measure(c, folder, {}, args.timeout) for c in commands * args.runs]
            results = {(run.exit_code, run.output) for run in runs}
            if len(results) != 1 or runs[0].exit_code not in (0, FINDING_EXIT_CODE):
                raise Failure(f"{name}: the two programs fail or disagree")
            seconds = [run.cpu_seconds if args.cpu else run.wall_seconds for run in runs]
            plain, ours = median(seconds[0::2]), median(seconds[1::2])
            table.row(
                name,
                f"{len(runs[0].output.splitlines()):,}",
                f"{plain:.2f}",
                f"{ours:.2f}",
                f"{runs[1].rss_bytes / 2**20:.0f}",
                f"{plain / ours:.1f}x",
            )
    return 0


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("--records", type=positive, default=10_000_000, metavar="N")
    run_main(main, parser.parse_args())
