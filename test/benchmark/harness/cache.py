"""Folders that are filled once and kept between runs."""

import fcntl
import hashlib
import json
import shutil
import time
from collections.abc import Callable, Iterable
from pathlib import Path

DEFAULT_CACHE = Path.home() / ".cache" / "racewindow-workloads"


def digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def digest_files(paths: Iterable[Path]) -> str:
    return digest(hashlib.sha256(p.read_bytes()).hexdigest() for p in paths if p.is_file())


def cached(folder: Path, key: str, fill: Callable[[], object]) -> float:
    """Empty and `fill` a folder unless it was completed for `key`.

    Returns the seconds that filling it took, whenever that was.
    """
    stamp = folder / ".stamp.json"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(folder.name + ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or json.loads(stamp.read_text())["key"] != key:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            start = time.perf_counter()
            fill()
            stamp.write_text(json.dumps({"key": key, "seconds": time.perf_counter() - start}))
        return float(json.loads(stamp.read_text())["seconds"])
