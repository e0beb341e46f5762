#!/usr/bin/env python3
"""Take a lock or a barrier out of three workloads, and check that RaceWindow says where.

The first report must be a data race with both of its lines in the edited file.
The exit status is 1 if it is not.
"""

import argparse
import json
from dataclasses import dataclass, replace
from pathlib import Path

from harness.cli import Table, make_parser, run_main, select
from harness.suite import Workload, build_workload, load_suite
from harness.variants import BENCHMARKS, find_variants


@dataclass(frozen=True)
class Removal:
    """The first line of `file` in `$tree` that matches `line` after `within` is blanked."""

    tree: str
    file: str
    within: str
    line: str


REMOVALS = {
    "taskpool": Removal("HERE", "driver.cpp", "void add", "lock_guard"),
    "leveldb": Removal("SRC", "util/cache.cc", "LRUCache::Lookup", "MutexLock"),
    "stencil": Removal("HERE", "driver.c", "TotalResidual +=", "pthread_barrier_wait"),
}


def edited(workload: Workload, removal: Removal) -> Workload:
    edit = f"/{removal.within}/,/{removal.line}/s/.*{removal.line}.*//"
    script = f"""cp -r "${removal.tree}" edited
                 {removal.tree}="$PWD/edited"
                 sed -i '{edit}' edited/{removal.file}\n"""
    return replace(workload, build=script + workload.build)


def main(args: argparse.Namespace) -> int:
    variant = replace(find_variants(args.build)[-1], name="unlocked")
    workloads = load_suite(BENCHMARKS / "suites" / "core")
    table = Table("Workload", "runs", "with both lines", "last report")
    status = 0
    for name in select(REMOVALS, args.only):
        removal = REMOVALS[name]
        workload = edited(workloads[name], removal)
        (build,), command = build_workload(workload, [variant], "O2", args.cache)
        findings = build.folder / "findings.jsonl"
        right, lines = 0, []
        for _ in range(args.runs):
            findings.write_text("")
            build.run(command, args.timeout, RACEWINDOW_OPTIONS=f"halt_on_error=1 json={findings}")
            for text in findings.read_text().splitlines()[:1]:
                finding = json.loads(text)
                places = [event["place"] for event in finding["events"]]
                lines = [f"{Path(place['file']).name}:{place['line']}" for place in places]
                in_file = [place["file"].endswith(removal.file) for place in places]
                right += finding["kind"] == "data race" and in_file == [True, True]
        table.row(name, str(args.runs), str(right), " and ".join(lines))
        status |= right != args.runs
    return status


if __name__ == "__main__":
    run_main(main, make_parser(__doc__).parse_args())
