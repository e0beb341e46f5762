"""The three ways to build a program: natively, with ThreadSanitizer and with RaceWindow."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .cache import cached, digest, digest_files
from .process import Failure, Run, call, call_script, measure, note

BENCHMARKS = Path(__file__).resolve().parent.parent
EXECUTABLE = "workload"
FINDING_EXIT_CODE = 66

MODES = {"O2": "-O2", "O1": "-O1", "O0": "-O0", "shared": "-O2 -fPIC -shared"}

# The whole program, main included, becomes a library that an empty program loads.
LINK_SHARED = f"""
mv {EXECUTABLE} lib{EXECUTABLE}.so
$CXX -o {EXECUTABLE} -L. -l{EXECUTABLE} -Wl,-rpath,"$PWD"
"""


@dataclass(frozen=True)
class Variant:
    name: str
    cc: str
    cxx: str
    run_env: Mapping[str, str]
    # Changes with the compiler. The runtime is loaded afresh by every run.
    version: str = ""


def find_variants(tree: Path) -> list[Variant]:
    """The variants for the RaceWindow in `tree`, all with the clang that it wraps."""
    wrapper = tree / "bin/racewindow-cc"
    if not wrapper.exists():
        raise Failure(f"no {wrapper}; build RaceWindow, or name its folder with --build")
    found = re.search(r"(?m)^InstalledDir: (.*)$", call([str(wrapper), "--version"]))
    if not found:
        raise Failure(f"{wrapper} --version does not say where clang is")
    llvm = Path(found[1])
    cc, cxx = f"{llvm}/clang", f"{llvm}/clang++"
    # By default ThreadSanitizer sleeps for a second at exit if a thread is still
    # alive, which is no cost of detection.
    tsan_options = f"atexit_sleep_ms=0 external_symbolizer_path={llvm}/llvm-symbolizer"
    tsan_env = {"TSAN_OPTIONS": f"{tsan_options} {os.environ.get('TSAN_OPTIONS', '')}"}
    version = digest_files([wrapper, tree / "lib/RaceWindow.so"])
    return [
        Variant("native", cc, cxx, {}),
        Variant("tsan", f"{cc} -fsanitize=thread", f"{cxx} -fsanitize=thread", tsan_env),
        Variant("racewindow", str(wrapper), str(tree / "bin/racewindow-c++"), {}, version),
    ]


@dataclass(frozen=True)
class Build:
    """One variant of one program, ready to run."""

    variant: Variant
    folder: Path
    seconds: float

    def run(self, command: Sequence[str], timeout: float, **env: str) -> Run:
        return measure(command, self.folder, {**self.variant.run_env, **env}, timeout)

    def text_bytes(self) -> int:
        """The size of the code, which includes ThreadSanitizer's runtime unless it is shared."""
        library = self.folder / f"lib{EXECUTABLE}.so"
        path = library if library.exists() else self.folder / EXECUTABLE
        sections = call(["size", "-A", str(path)])
        return sum(int(size) for size in re.findall(r"(?m)^\.text\S*\s+(\d+)", sections))


def build(
    script: str, key: str, home: Path, variant: Variant, mode: str, env: Mapping[str, str]
) -> Build:
    """Run a build script in a folder of `home`, unless it has been run for `key`."""
    folder = home / f"{variant.name}-{mode}-{digest([variant.cc])[:8]}"
    flags = f"{MODES[mode]} -g -pthread"
    tools = {"CC": variant.cc, "CXX": variant.cxx, "CFLAGS": flags}
    script += LINK_SHARED if mode == "shared" else ""

    def compile_and_link() -> None:
        note(f"{home.name}: building {variant.name} {mode}")
        call_script(script, folder, {**env, **tools, "COMMON": str(BENCHMARKS / "include")})

    seconds = cached(folder, digest([key, script, flags, variant.version]), compile_and_link)
    return Build(variant, folder, seconds)


def digest_sources(folder: Path) -> str:
    """Changes with any file that a build of `folder` may read."""
    return digest_files([*sorted(folder.rglob("*")), *sorted((BENCHMARKS / "include").iterdir())])
