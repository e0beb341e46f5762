#!/usr/bin/env python3
"""Time real multithreaded programs natively, under ThreadSanitizer and under RaceWindow.

The variants run interleaved. Each run must exit with 0 and print what the native
one prints. The exit status is 1 if a workload fails that, or RaceWindow reports
anything. The last four columns are ratios to ThreadSanitizer.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean, median

from harness.cli import Table, make_parser, run_main, select, words
from harness.process import Failure, Run, note
from harness.suite import build_workload, load_suite
from harness.variants import BENCHMARKS, MODES, Build, find_variants

# ThreadSanitizer's own reports are not held against it, nor is its symbolizer.
TSAN_OPTIONS = "exitcode=0 atexit_sleep_ms=0 symbolize=0"


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float
    build_seconds: float
    text_bytes: int


def run_checked(build: Build, command: Sequence[str], timeout: float) -> Run:
    env = {"TSAN_OPTIONS": TSAN_OPTIONS} if build.variant.name == "tsan" else {}
    run = build.run(command, timeout, **env)
    if run.exit_code != 0:
        raise Failure(f"{build.variant.name} exited with {run.exit_code}; see {run.errors}")
    return run


def compare(
    builds: Sequence[Build], command: Sequence[str], args: argparse.Namespace
) -> list[Cost]:
    rounds = [[run_checked(b, command, args.timeout) for b in builds] for _ in range(args.runs)]
    costs = []
    for build, runs in zip(builds, zip(*rounds)):
        if any(run.output != rounds[0][0].output for run in runs):
            raise Failure(f"{build.variant.name} printed something else; see {build.folder}")
        seconds = median(run.cpu_seconds if args.cpu else run.wall_seconds for run in runs)
        mebibytes = median(run.rss_bytes for run in runs) / 2**20
        costs.append(Cost(seconds, mebibytes, build.seconds, build.text_bytes()))
    return costs


def ratios(tsan: Cost, ours: Cost) -> list[float]:
    return [
        tsan.seconds / ours.seconds,
        tsan.mebibytes / ours.mebibytes,
        ours.build_seconds / tsan.build_seconds,
        ours.text_bytes / tsan.text_bytes,
    ]


def main(args: argparse.Namespace) -> int:
    variants = find_variants(args.build)
    workloads = {}
    for suite in args.suite:
        workloads.update(load_suite(BENCHMARKS / "suites" / suite))
    names = select(workloads, args.only)

    table = Table(
        f"Workload ({args.mode})",
        *(f"{variant.name} {unit}" for unit in ("s", "MiB") for variant in variants),
        *("faster", "less memory", "build time", "code size"),
    )
    all_ratios = []
    for name in names:
        try:
            costs = compare(*build_workload(workloads[name], variants, args.mode, args.cache), args)
        except Failure as error:
            note(f"{name}: {error}")
            table.row(name, "FAILED")
            continue
        all_ratios.append(ratios(*costs[1:]))
        table.row(
            name,
            *(f"{cost.seconds:.2f}" for cost in costs),
            *(f"{cost.mebibytes:.0f}" for cost in costs),
            *(f"{ratio:.2f}x" for ratio in all_ratios[-1]),
        )
    means = [f"{geometric_mean(column):.2f}x" for column in zip(*all_ratios)]
    table.row(f"geometric mean of {len(all_ratios)}", *[""] * 2 * len(variants), *means)
    return int(len(all_ratios) != len(names))


if __name__ == "__main__":
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("--suite", type=words, default=["core", "extra"], metavar="A,B", help="names or paths")
    add("--mode", choices=MODES, default="O2", help="how to build (%(default)s)")
    run_main(main, parser.parse_args())
