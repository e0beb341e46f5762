"""Workloads: real programs, each described by a workload.toml."""

import shlex
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .cache import cached, digest
from .debian import fetch_source, install_packages
from .process import Failure, call_script
from .variants import Build, Variant, build, digest_sources


@dataclass(frozen=True)
class Workload:
    """The keys of workload.toml; docs/benchmarks.md describes them."""

    folder: Path
    description: str
    build: str
    run: str
    prepare: str = ""
    source: str = ""
    packages: Sequence[str] = ()


def load_suite(suite: Path) -> dict[str, Workload]:
    workloads = {}
    for path in sorted(suite.glob("*/workload.toml")):
        try:
            workloads[path.parent.name] = Workload(path.parent, **tomllib.loads(path.read_text()))
        except (tomllib.TOMLDecodeError, TypeError) as error:
            raise Failure(f"{path}: {error}") from error
    if not workloads:
        raise Failure(f"no workloads in {suite}")
    return workloads


def build_workload(
    workload: Workload, variants: Sequence[Variant], mode: str, cache: Path
) -> tuple[list[Build], list[str]]:
    """Fetch, prepare and build whatever the cache lacks. Also returns the command to run."""
    home = cache / "benchmarks" / workload.folder.name
    data = home / "data"
    env = {"HERE": str(workload.folder), "DATA": str(data)}
    install_packages(workload.packages)
    if workload.source:
        env["SRC"] = str(fetch_source(workload.source, cache))
    data_key = digest([workload.source, workload.prepare])
    cached(data, data_key, lambda: call_script(workload.prepare, data, env))
    key = digest_sources(workload.folder)
    builds = [build(workload.build, key, home, variant, mode, env) for variant in variants]
    return builds, [word.replace("$DATA", str(data)) for word in shlex.split(workload.run)]
