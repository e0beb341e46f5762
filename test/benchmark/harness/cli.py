"""The options and the exit status that all the benchmarks have."""

import argparse
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NoReturn

from .cache import DEFAULT_CACHE
from .debian import install_packages
from .process import Failure, note
from .variants import BENCHMARKS


def absolute(text: str) -> Path:
    return Path(text).resolve()


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be positive")
    return int(text)


def words(text: str) -> list[str]:
    return text.split(",")


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    tree = BENCHMARKS.parent.parent / "build"
    add("--build", type=absolute, default=tree, metavar="DIR", help="RaceWindow's tree (build)")
    add("--only", type=words, default=[], metavar="A,B", help="the cases with these name prefixes")
    add("--runs", type=positive, default=3, metavar="N", help="take the median of N (%(default)s)")
    add("--cpu", action="store_true", help="use CPU time, for a busy machine")
    add("--cache", type=absolute, default=DEFAULT_CACHE, metavar="DIR", help="sources and builds")
    add("--timeout", type=positive, default=300, metavar="S", help="for each run (%(default)s)")
    return parser


def select(names: Iterable[str], prefixes: Sequence[str]) -> list[str]:
    """The names that start with one of `prefixes`, or all if there is none."""
    known = list(names)
    for prefix in prefixes:
        if not any(name.startswith(prefix) for name in known):
            raise Failure(f"no '{prefix}' among {', '.join(known)}")
    return [name for name in known if name.startswith(tuple(prefixes) or "")]


class Table:
    """Prints a Markdown table a row at a time, since rows can take minutes."""

    def __init__(self, *titles: str) -> None:
        self.widths = [max(len(titles[0]), 24), *(max(len(title), 8) for title in titles[1:])]
        self.row(*titles)
        self.row("-" * self.widths[0], *("-" * (width - 1) + ":" for width in self.widths[1:]))

    def row(self, name: str, *cells: str) -> None:
        cells += ("",) * (len(self.widths) - 1 - len(cells))
        padded = [name.ljust(self.widths[0]), *map(str.rjust, cells, self.widths[1:])]
        print(f"| {' | '.join(padded)} |", flush=True)


def run_main(main: Callable[[argparse.Namespace], int], args: argparse.Namespace) -> NoReturn:
    try:
        install_packages(["time", "binutils"])
        sys.exit(main(args))
    except (Failure, OSError) as error:
        note(f"error: {error}")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
