#!/usr/bin/env python3
"""Measures `racewindow explore`.

Prints how many schedules a second it runs on one core, and then the median number of schedules
that each strategy takes to the bug of each example. That number does not depend on the machine.
"""

import argparse
import re
import resource
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness.cli import Table, make_parser, positive, run_main, select, words
from harness.process import Failure
from harness.variants import BENCHMARKS

EXAMPLES = BENCHMARKS / "programs/explore/Inputs"
SUITE = BENCHMARKS.parent / "examples/suite.c"
TIMED = "overdraft_one_critical_section"
STRATEGIES = "auto,random,icb,pct,rff,surw,ski,racefuzzer,snowboard,exhaustive"


@dataclass(frozen=True)
class Example:
    source: Path
    arguments: tuple[str, ...] = ()

    def header(self, key: str) -> list[str]:
        found = re.search(rf"^// {key}: (.*)$", self.source.read_text(), re.MULTILINE)
        return found[1].split() if found else []


def list_examples() -> dict[str, Example]:
    examples: dict[str, Example] = {}
    for source in [*sorted(EXAMPLES.glob("*.c*")), SUITE]:
        sizes = Example(source).header("SIZES")
        examples |= {f"{source.stem} {size}": Example(source, (size,)) for size in sizes}
        if not sizes:
            examples[source.stem] = Example(source)
    return examples


def build(example: Example, tree: Path, folder: Path) -> Path:
    program = folder / example.source.stem
    is_cxx = example.source.suffix == ".cpp"
    compiler = tree / "bin" / ("racewindow-c++" if is_cxx else "racewindow-cc")
    flags = ["-O1", *example.header("FLAGS")]
    if subprocess.run([compiler, *flags, example.source, "-o", program], check=False).returncode:
        raise Failure(f"{example.source.name} does not build")
    return program


def explore(example: Example, program: Path, tree: Path, options: str) -> str:
    command = [str(tree / "bin/racewindow"), "explore", "--no-shrink", *options.split()]
    command += [*example.header("EXPLORE"), "--", str(program), *example.arguments]
    ended = subprocess.run(command, cwd=program.parent, capture_output=True, text=True, check=False)
    if ended.returncode not in (0, 66):
        raise Failure(f"{program.name} with {options}: {ended.stderr.strip()}")
    return ended.stdout


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure_speed(example: Example, program: Path, args: argparse.Namespace) -> float:
    schedules = 3000
    clock = cpu_seconds if args.cpu else time.perf_counter
    start = clock()
    explore(example, program, args.build, f"--strategy random --schedules {schedules}")
    return schedules / (clock() - start)


def median_to_bug(example: Example, program: Path, strategy: str, args: argparse.Namespace) -> str:
    # Ten times the threads take ten times as long.
    limit = args.limit * 10 // int(example.arguments[0]) if example.arguments else args.limit
    missed = limit + 1
    counts: list[int] = []
    for seed in range(1, args.runs + 1):
        options = f"--strategy {strategy} --seed {seed} --schedules {limit}"
        output = explore(example, program, args.build, options)
        found = re.search(r"failed at schedule (\d+)", output)
        counts.append(int(found[1]) if found else missed)
        # These two draw no random numbers, and more misses would not move the median.
        if strategy in ("icb", "exhaustive") or 2 * counts.count(missed) > args.runs:
            break
    median = statistics.median_high(counts)
    return "-" if median == missed else str(median)


def main(args: argparse.Namespace) -> int:
    examples = list_examples()
    names = select(examples, args.only)
    with tempfile.TemporaryDirectory() as folder:
        if TIMED in names:
            names.remove(TIMED)
            program = build(examples[TIMED], args.build, Path(folder))
            rates = [measure_speed(examples[TIMED], program, args) for _ in range(args.runs)]
            print(f"{TIMED}: {statistics.median(rates):.0f} schedules a second\n", flush=True)
        table = Table("example", *args.strategies)
        for name in names:
            program = build(examples[name], args.build, Path(folder))
            cells = [median_to_bug(examples[name], program, each, args) for each in args.strategies]
            table.row(name, *cells)
    return 0


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("--strategies", type=words, default=STRATEGIES, metavar="A,B", help="(all)")
    parser.add_argument(
        "--limit", type=positive, default=1000, metavar="N", help="give up after N schedules (1000)"
    )
    run_main(main, parser.parse_args())
