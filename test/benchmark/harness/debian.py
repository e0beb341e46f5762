"""Fetch Debian's packages, leaving the system's apt sources alone."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .cache import cached
from .process import Failure, call, note

APT = Path("/etc/apt")


def is_installed(package: str) -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}", package]
    return subprocess.run(query, capture_output=True, text=True).stdout == "installed"


def install_packages(packages: Sequence[str]) -> None:
    missing = [package for package in packages if not is_installed(package)]
    if not missing:
        return
    note(f"installing {' '.join(missing)}")
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
    call([*apt, "update"])
    call([*apt, "install", "--yes", "--no-install-recommends", *missing])


def write_source_lists(folder: Path) -> None:
    """Name the same archives as the system does, for their sources."""
    for path in [*APT.glob("sources.list"), *APT.glob("sources.list.d/debian*")]:
        text = re.sub(r"(?m)^(Types: *)?deb\b( deb-src)?(-src)?", r"\1deb-src", path.read_text())
        (folder / path.name).write_text(text)


def fetch_source(package: str, cache: Path) -> Path:
    """Unpack a source package, with Debian's patches."""
    folder = cache / "sources" / package

    def fetch() -> None:
        install_packages(["dpkg-dev"])
        note(f"fetching source package {package}")
        with tempfile.TemporaryDirectory() as temporary:
            home = Path(temporary)
            for name in ("parts", "lists/partial", "cache", "download"):
                (home / name).mkdir(parents=True)
            write_source_lists(home / "parts")
            apt = [
                "apt-get",
                "-oDir::Etc::SourceList=/dev/null",
                f"-oDir::Etc::SourceParts={home / 'parts'}",
                f"-oDir::State::Lists={home / 'lists'}",
                f"-oDir::Cache={home / 'cache'}",
            ]
            call([*apt, "update"])
            call([*apt, "source", "--only-source", package], home / "download")
            trees = [path for path in (home / "download").iterdir() if path.is_dir()]
            if not trees:
                raise Failure(f"apt-get unpacked nothing for {package}")
            shutil.move(trees[0], folder / "tree")

    cached(folder, package, fetch)
    return folder / "tree"
