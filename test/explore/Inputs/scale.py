"""Drives several searches of scale.c. Usage: scale.py RACEWINDOW PROGRAM"""

import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

RACEWINDOW, PROGRAM = sys.argv[1:]
LOG = Path("orders")


def orders(threads: int, options: str) -> list[str]:
    """What each schedule of one search led to."""
    LOG.unlink(missing_ok=True)
    command = [RACEWINDOW, "explore", *options.split(), "--", PROGRAM, "logs_order", str(threads)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return LOG.read_text().split()


def check_division() -> None:
    icb = "--strategy icb --schedules 100000"
    whole = orders(2, icb)
    assert len(set(whole)) == 6, set(whole)
    assert sorted(orders(2, f"{icb} --jobs 3")) == sorted(whole)
    # Each shard needs the first schedule, to find its own part.
    parts = [orders(2, f"{icb} --shard {index}/3")[1:] for index in (1, 2, 3)]
    assert all(parts) and sorted(sum(parts, whole[:1])) == sorted(whole)


def check_seeds() -> None:
    first = orders(4, "--schedules 40 --seed 5")
    assert first == orders(4, "--schedules 40 --seed 5")
    assert first != orders(4, "--schedules 40 --seed 6")
    pct = "--strategy pct --schedules 20 --shard"
    assert orders(4, f"{pct} 1/2") != orders(4, f"{pct} 2/2")


def check_interrupt() -> None:
    terminal, its_end = pty.openpty()
    command = [RACEWINDOW, "explore", "--strategy", "random", "--time", "600", "--jobs", "2"]
    command += ["--", PROGRAM, "logs_order", "2"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=its_end, text=True, start_new_session=True
    ) as search:
        progress = b""
        while not re.search(rb"explore: [1-9]\d* schedules in .* a second", progress):
            progress += os.read(terminal, 1000)
        search.send_signal(signal.SIGINT)
        output = search.communicate()[0]
    assert search.returncode == 0, search.returncode
    assert re.search(r"explore: no failure in [1-9]\d* schedules\n$", output), output
    left = subprocess.run(["ps", "-o", "pid=", "--sid", str(search.pid)], capture_output=True)
    assert not left.stdout, left.stdout


check_division()
check_seeds()
check_interrupt()
