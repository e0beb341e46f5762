#!/usr/bin/env python3
"""Run race-free programs many times, overloaded and under a storm of signals.

The programs are the silent scenarios of test/detect, and any race-free C or C++
files that are named. They take turns, under each of three sets of options. The
exit status is 1 if a run reports, crashes or hangs; its output is then kept.
"""

import argparse
import ctypes
import itertools
import os
import re
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness.cases import PROGRAMS
from harness.cli import Table, absolute, make_parser, positive, run_main, select
from harness.process import note
from harness.variants import (
    BENCHMARKS,
    EXECUTABLE,
    FINDING_EXIT_CODE,
    build,
    digest_sources,
    find_variants,
)

TESTS = BENCHMARKS.parent
EAGER = "exact_budget=0 cold_runs=1"
OPTIONS = ("", EAGER, f"{EAGER} log_words=16 gates=4")
OUTCOMES = ("silent", "false report", "crash", "hang")
LIBC = ctypes.CDLL(None)


@dataclass(frozen=True)
class Case:
    name: str
    command: list[str]


def build_programs(args: argparse.Namespace) -> Iterator[Case]:
    variant = find_variants(args.build)[-1]
    storm, scenarios = PROGRAMS / "storm", TESTS / "detect"
    for source in [*sorted(scenarios.glob("*.c*")), *args.programs]:
        compiler = {".c": "$CC", ".cpp": "$CXX -std=c++20"}.get(source.suffix)
        if not compiler:
            continue
        script = f"""$CC $CFLAGS -c "{storm}/handler.c"
            {compiler} $CFLAGS -I"{TESTS}/include" "{source}" handler.o -latomic -o {EXECUTABLE}"""
        text = source.read_text()
        key = text + digest_sources(storm) + digest_sources(scenarios / "Inputs")
        home = args.cache / "benchmarks" / "stress" / source.name
        program = str(build(script, key, home, variant, "O2", {}).folder / EXECUTABLE)
        if source in args.programs:
            yield Case(source.stem, [program])
        for name in re.findall(r"(?m)^(?:QUIET|TWINS)\((\w+)", text):
            yield Case(name, [program, name])


class Attempt:
    """One run. Its process id stays ours until `outcome` has reaped it."""

    def __init__(self, case: Case, options: str, output: Path, timeout: float) -> None:
        self.case, self.options, self.output = case, options, output
        self.deadline = time.monotonic() + timeout
        with output.open("wb") as file:
            self.process = subprocess.Popen(
                case.command,
                env={**os.environ, "RACEWINDOW_OPTIONS": options},
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                process_group=0,
            )

    def signal_threads(self) -> int:
        """Returns how many signals were sent."""
        pid = self.process.pid
        threads = os.listdir(f"/proc/{pid}/task")
        return sum(LIBC.tgkill(pid, int(thread), signal.SIGURG) == 0 for thread in threads)

    def stop(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def outcome(self) -> str | None:
        """None while it still runs."""
        status = self.process.poll()
        if status is not None:
            return {0: "silent", FINDING_EXIT_CODE: "false report"}.get(status, "crash")
        if time.monotonic() < self.deadline:
            return None
        self.stop()
        return "hang"


def main(args: argparse.Namespace) -> int:
    cases = {case.name: case for case in build_programs(args)}
    chosen = [cases[name] for name in select(cases, args.only)]
    plan = itertools.cycle(itertools.product(OPTIONS, chosen))
    folder = args.cache / "benchmarks" / "stress"
    counts: Counter[tuple[str, str]] = Counter()
    running: list[Attempt] = []
    started = signals = 0
    try:
        while started < args.runs or running:
            while started < args.runs and len(running) < args.jobs:
                options, case = next(plan)
                output = folder / f"{os.getpid()}-{started}.txt"
                running.append(Attempt(case, options, output, args.timeout))
                started += 1
            for attempt in list(running):
                signals += attempt.signal_threads()
                if outcome := attempt.outcome():
                    running.remove(attempt)
                    counts[attempt.options, outcome] += 1
                    if outcome == "silent":
                        attempt.output.unlink()
                    else:
                        note(f"{attempt.case.name} '{attempt.options}': {outcome}")
                        note(f"  see {attempt.output}")
            time.sleep(1e-4)
    finally:
        for attempt in running:
            attempt.stop()

    table = Table("Options".ljust(len(OPTIONS[-1])), *OUTCOMES)
    for options in OPTIONS:
        table.row(options or "default", *(str(counts[options, each]) for each in OUTCOMES))
    print(f"\n{len(chosen)} programs, {args.jobs} at a time, {signals:,} signals")
    return int(any(outcome != "silent" for _, outcome in counts))


if __name__ == "__main__":
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("programs", type=absolute, nargs="*", metavar="FILE", help="more race-free programs")
    add("--jobs", type=positive, default=2 * (os.cpu_count() or 1), metavar="N", help="at a time")
    parser.set_defaults(runs=1000, timeout=120)
    run_main(main, parser.parse_args())
