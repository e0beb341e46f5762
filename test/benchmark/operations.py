#!/usr/bin/env python3
"""Time single operations natively, under ThreadSanitizer and under RaceWindow.

Times are in nanoseconds for each operation. The exit status is 1 if a case fails,
or if a detector reports a race where there is none or misses one.
"""

import argparse

from harness.cases import build_cases, list_cases, time_case
from harness.cli import Table, make_parser, run_main, select, words
from harness.process import Failure, note
from harness.variants import MODES


def main(args: argparse.Namespace) -> int:
    slower, failed = [], []
    for mode in select(MODES, args.modes):
        builds = build_cases("operations", mode, args)
        names = select(list_cases(builds, args.timeout), args.only)
        table = Table(f"Operation ({mode})", *(f"{b.variant.name} ns" for b in builds), "faster")
        for name in names:
            try:
                native, tsan, ours = (cost.nanoseconds for cost in time_case(builds, [name], args))
            except Failure as error:
                note(f"{name}: {error}")
                table.row(name, "FAILED")
                failed.append(name)
                continue
            table.row(name, f"{native:,.1f}", f"{tsan:,.1f}", f"{ours:,.1f}", f"{tsan / ours:.2f}x")
            if ours > tsan:
                slower.append(f"{name} ({mode})")
        print()
    print(f"Slower than ThreadSanitizer: {', '.join(slower) or 'none'}")
    return int(bool(failed))


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("--modes", type=words, default=[], metavar="A,B", help=",".join(MODES))
    run_main(main, parser.parse_args())
