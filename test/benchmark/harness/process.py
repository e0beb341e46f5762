"""Run other programs, and measure what a run costs."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Timer


class Failure(Exception):
    """A step failed, for a reason that the message explains."""


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def call(
    command: Sequence[str], cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> str:
    """Return the output of `command`, or fail with the end of it."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, "LC_ALL": "C", **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if done.returncode != 0:
        place = f" in {cwd}" if cwd else ""
        tail = "\n".join(done.stdout.splitlines()[-25:])
        raise Failure(f"{command[0]} exited with {done.returncode}{place}\n{tail}")
    return done.stdout


def call_script(script: str, cwd: Path, env: Mapping[str, str]) -> None:
    call(["bash", "-euo", "pipefail", "-c", script], cwd, env)


@dataclass(frozen=True)
class Run:
    """What one execution cost and printed."""

    wall_seconds: float
    cpu_seconds: float
    rss_bytes: int
    exit_code: int
    output: str
    errors: Path


def measure(command: Sequence[str], folder: Path, env: Mapping[str, str], timeout: float) -> Run:
    """Run `command` in `folder`, and leave stdout.txt and stderr.txt there."""
    stdout, stderr, rss = (folder / f"{name}.txt" for name in ("stdout", "stderr", "rss"))
    # A process inherits its parent's peak RSS, so a direct child of Python never
    # shows less than Python's own. GNU time is a parent small enough not to matter.
    timed = ["time", "--quiet", "--format=%M", f"--output={rss}", *command]
    with stdout.open("wb") as out, stderr.open("wb") as err:
        start = time.perf_counter()
        process = subprocess.Popen(
            timed,
            cwd=folder,
            env={**os.environ, **env},
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            process_group=0,
        )
    watchdog = Timer(timeout, os.killpg, [process.pid, signal.SIGKILL])
    watchdog.start()
    try:
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
    except KeyboardInterrupt:
        os.killpg(process.pid, signal.SIGKILL)
        raise
    finally:
        watchdog.cancel()
    process.returncode = os.waitstatus_to_exitcode(status)
    if wall_seconds >= timeout:
        raise Failure(f"timed out after {timeout:g} s in {folder}")
    return Run(
        wall_seconds=wall_seconds,
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        rss_bytes=int(rss.read_text()) * 1024,
        exit_code=process.returncode,
        output=stdout.read_text(errors="replace"),
        errors=stderr,
    )
