#!/usr/bin/env python3
"""Show how time and memory grow at 10 and 100 times the threads, heap and run length.

Time is CPU time for each access, or for each object or thread where the case makes
those. Memory is peak RSS; for idle threads, also what each adds to a native one.
"""

import argparse

from harness.cases import build_cases, time_case
from harness.cli import Table, make_parser, run_main, select
from harness.process import Failure, note

# The smallest size of each case in programs/growth.
SIZES = {
    "live-threads": 10,
    "heap-mib": 10,
    "million-accesses": 10,
    "million-locks": 1,
    "thousand-objects": 100,
    "short-threads": 10_000,
    "detached-threads": 10_000,
    "idle-threads": 10,
}


def main(args: argparse.Namespace) -> int:
    builds = build_cases("growth", "O2", args)
    names = select(SIZES, args.only)
    table = Table(
        "Case",
        *(f"{build.variant.name} {unit}" for unit in ("ns", "MiB") for build in builds),
        "KiB a thread",
    )
    status = 0
    for name in names:
        smaller: tuple[int, float] | None = None
        for size in (SIZES[name] * 10**step for step in range(args.steps)):
            try:
                costs = time_case(builds, [name, str(size)], args)
            except Failure as error:
                note(f"{name}: {error}")
                table.row(f"{name} {size:,}", "FAILED")
                status = 1
                continue
            added = (costs[-1].rss_bytes - costs[0].rss_bytes) / 1024
            each = ""
            if name == "idle-threads" and smaller:
                each = f"{(added - smaller[1]) / (size - smaller[0]):.0f}"
            smaller = size, added
            table.row(
                f"{name} {size:,}",
                *(f"{cost.nanoseconds:,.1f}" for cost in costs),
                *(f"{cost.rss_bytes / 2**20:.0f}" for cost in costs),
                each,
            )
    return status


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("--steps", type=int, choices=[1, 2, 3], default=3, help="sizes to run (3)")
    parser.set_defaults(runs=1, cpu=True, timeout=900)
    run_main(main, parser.parse_args())
