"""The small programs in programs/, whose cases time themselves; see programs/cases.h."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from .process import Failure
from .variants import (
    BENCHMARKS,
    EXECUTABLE,
    FINDING_EXIT_CODE,
    Build,
    build,
    digest_sources,
    find_variants,
)

PROGRAMS = BENCHMARKS / "programs"


@dataclass(frozen=True)
class Cost:
    nanoseconds: float
    rss_bytes: float


def build_cases(name: str, mode: str, args: argparse.Namespace) -> list[Build]:
    """Build programs/NAME in each variant."""
    script = f'$CC $CFLAGS -I"$COMMON" -I"$HERE" -o {EXECUTABLE} "$HERE"/cases.c "$HERE"/{name}/*.c'
    home, env = args.cache / "benchmarks" / name, {"HERE": str(PROGRAMS)}
    key = digest_sources(PROGRAMS)
    return [build(script, key, home, variant, mode, env) for variant in find_variants(args.build)]


def list_cases(builds: Sequence[Build], timeout: float) -> list[str]:
    return builds[0].run([f"./{EXECUTABLE}"], timeout).output.split()


def time_once(target: Build, case: Sequence[str], args: argparse.Namespace) -> Cost:
    run = target.run([f"./{EXECUTABLE}", *case], args.timeout)
    is_racy = case[0].startswith("race-")
    expected = FINDING_EXIT_CODE if is_racy and target.variant.name != "native" else 0
    if run.exit_code != expected:
        name = target.variant.name
        raise Failure(f"{name} exited with {run.exit_code}, not {expected}; see {run.errors}")
    wall, cpu = map(float, run.output.split())
    # A report's cost is mostly the symbolizer's, which is another process.
    return Cost(cpu if args.cpu and not is_racy else wall, run.rss_bytes)


def time_case(builds: Sequence[Build], case: Sequence[str], args: argparse.Namespace) -> list[Cost]:
    """The median cost of one case in each build."""
    rounds = [[time_once(target, case, args) for target in builds] for _ in range(args.runs)]
    return [
        Cost(median(cost.nanoseconds for cost in costs), median(cost.rss_bytes for cost in costs))
        for costs in zip(*rounds)
    ]
