#!/usr/bin/env python3
"""Plant races at random places and distances in the workloads, and count those found.

A plant is a store by a worker and, 10 to 10 million of its stores later, an
unordered read of that byte. It is found if a report names the read; "at once"
leaves out those found only through a later store. The exit status is 1 if the
default options find a smaller share than ThreadSanitizer does.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.cache import cached, digest
from harness.cases import PROGRAMS
from harness.cli import Table, make_parser, positive, run_main, select, words
from harness.process import Failure, call_script
from harness.suite import build_workload, load_suite
from harness.variants import BENCHMARKS, Build, Variant, digest_sources, find_variants

# Fewer than the threads that either detector tells apart once they have ended.
PLANTS = 192

# Their usual runs would take minutes: the stencil is not vectorized here, and an
# atomic variable is checked exactly once it has raced.
SHORTER_RUNS = {"stencil": "./workload 4 768 80", "mpmc-queue": "./workload 4 150000"}

# The callbacks must be in place before RaceWindow's pass runs.
CALL_AT_STORES = (
    "-Xclang -fsanitize-coverage-type=1 -Xclang -fsanitize-coverage-trace-stores"
    " -mllvm -sanitizer-early-opt-ep"
)


@dataclass(frozen=True)
class Plant:
    detector: str
    distance: int
    is_found: bool
    is_found_at_once: bool


def write_readers(path: Path) -> None:
    names = [f"reader{index}" for index in range(PLANTS)]
    lines = [f"static void {name}(const volatile char *Byte) {{ *Byte; }}" for name in names]
    lines.append(f"void (*const Readers[])(const volatile char *) = {{{', '.join(names)}}};")
    lines.append(f"const int ReaderCount = {PLANTS};\n")
    path.write_text("\n".join(lines))


def with_planter(variant: Variant, native: Variant, flags: str, cache: Path) -> Variant:
    """A variant that compiles with `flags` and links programs/plants in."""
    sources = PROGRAMS / "plants"
    key = digest([digest_sources(sources), variant.version, str(PLANTS)])
    folder = cache / "benchmarks" / "plants" / digest([flags])[:8]

    def compile_objects() -> None:
        write_readers(folder / "readers.c")
        script = f"""{native.cc} -O2 -I"{BENCHMARKS}/include" -c "{sources}/planter.c"
                     {native.cc} {flags} -w -g -c readers.c"""
        call_script(script, folder, {})

    cached(folder, key, compile_objects)
    flags += f" {CALL_AT_STORES} {folder}/planter.o {folder}/readers.o"
    return replace(variant, cc=f"{native.cc} {flags}", cxx=f"{native.cxx} {flags}", version=key)


def planting_variants(args: argparse.Namespace) -> list[Variant]:
    native, tsan, ours = find_variants(args.build)
    # The wrappers would let ThreadSanitizer's pass run at that early point too.
    lib = args.build / "lib"
    bare = f"-fpass-plugin={lib}/RaceWindow.so -L{lib} -Wl,-rpath,{lib} -lracewindow"
    return [
        with_planter(tsan, native, "-fsanitize=thread", args.cache),
        with_planter(ours, native, bare, args.cache),
    ]


def run_for_errors(build: Build, command: Sequence[str], timeout: float, **env: str) -> str:
    run = build.run(command, timeout, **env)
    errors = run.errors.read_text(errors="replace")
    if "\nstores " not in errors:
        raise Failure(f"{build.variant.name} exited early with {run.exit_code}; see {run.errors}")
    return errors


def read_plants(detector: str, errors: str) -> list[Plant]:
    plants = []
    for read in re.finditer(r"(?m)^read (\d+) after (\d+)$", errors):
        named_at = errors.find(f"#0 reader{read[1]} ")
        plants.append(Plant(detector, int(read[2]), named_at >= 0, 0 <= named_at < read.start()))
    return plants


def plant_races(
    builds: Sequence[Build], command: Sequence[str], args: argparse.Namespace
) -> list[Plant]:
    tsan, ours = builds
    stores = run_for_errors(ours, command, args.timeout).split()[-1]
    plants = []
    for seed in range(args.seed, args.seed + args.runs):
        for detector in args.detectors:
            build = tsan if detector == "tsan" else ours
            options = detector if "=" in detector else ""
            env = {"PLANT": f"{seed} {stores}", "RACEWINDOW_OPTIONS": options}
            plants += read_plants(detector, run_for_errors(build, command, args.timeout, **env))
    return plants


def print_shares(
    table: Table, detectors: Sequence[str], name: str, plants: Sequence[Plant]
) -> list[float]:
    groups = [[plant for plant in plants if plant.detector == each] for each in detectors]
    found = [sum(p.is_found for p in group) / max(len(group), 1) for group in groups]
    at_once = [sum(p.is_found_at_once for p in group) / max(len(group), 1) for group in groups]
    table.row(name, str(len(groups[1])), *(f"{share:.0%}" for share in found + at_once))
    return found


def main(args: argparse.Namespace) -> int:
    variants = planting_variants(args)
    workloads = load_suite(BENCHMARKS / "suites" / "core")
    detectors = args.detectors = ["tsan", "default", *args.options]
    table = Table("Workload", "plants", *detectors, *(f"{each} at once" for each in detectors))
    everything = []
    for name in select(workloads, args.only):
        workload = replace(workloads[name], run=SHORTER_RUNS.get(name, workloads[name].run))
        plants = plant_races(*build_workload(workload, variants, "O2", args.cache), args)
        print_shares(table, detectors, name, plants)
        everything += plants
    by_distance = defaultdict(list)
    for plant in everything:
        by_distance[10 ** len(str(plant.distance))].append(plant)
    for limit, plants in sorted(by_distance.items()):
        print_shares(table, detectors, f"under {limit:,} stores", plants)
    tsan, default, *_ = print_shares(table, detectors, "all", everything)
    return int(default < tsan)


if __name__ == "__main__":
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("--seed", type=positive, default=1, metavar="N", help="that of the first run (1)")
    add("--options", type=words, default=["exact=1"], metavar="A,B", help="more columns (exact=1)")
    parser.set_defaults(runs=1)
    run_main(main, parser.parse_args())
