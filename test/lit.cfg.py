"""RaceWindow's own lit suite. Run it, or a part of it, with BUILD/lit -v test/AREA."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

import lit.formats

# lit runs this file with these two defined.
config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

if "site" not in lit_config.params:
    lit_config.fatal("run the tests with the 'lit' script in the build folder")
lit_config.load_config(config, lit_config.params["site"])

build = Path(config.build_dir)
llvm = Path(config.llvm_bin)
tests = Path(__file__).resolve().parent

config.name = "RaceWindow"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".c", ".cpp", ".ll", ".test"]
config.excludes = ["Inputs", "benchmark", "differential", "fuzz", "include", "unit"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")

config.environment["PATH"] = os.pathsep.join([str(build / "bin"), str(llvm), os.environ["PATH"]])
config.environment.pop("TSAN_OPTIONS", None)


def command(*words: object) -> str:
    return shlex.join(map(str, words))


include = f"-I{tests / 'include'}"
# lit tries these in order, so a name comes before any that it starts with.
config.substitutions += [
    ("%rwcxx", command(build / "bin/racewindow-c++", include)),
    ("%rwcc", command(build / "bin/racewindow-cc", include)),
    ("%racewindow", command(build / "bin/racewindow")),
    ("%clangxx", command(llvm / "clang++", include)),
    ("%clang", command(llvm / "clang", include)),
    ("%opt", command(llvm / "opt")),
    ("%plugin", command(build / "lib/RaceWindow.so")),
    ("%build", command(build)),
    ("%cmake", command(config.cmake)),
    ("%ctest", command(Path(config.cmake).with_name("ctest"))),
    ("%python", command(sys.executable)),
    ("%exits", command(tests / "include/exits")),
]

config.available_features.add(f"llvm{config.llvm_major}")
for program in ["chromium", "gdb", "ld.lld", "make", "pkg-config", "spin"]:
    if shutil.which(program, path=config.environment["PATH"]):
        config.available_features.add(program)
if Path("/usr/include/gtest/gtest.h").exists():
    config.available_features.add("googletest")
if any(llvm.parent.glob("lib/clang/*/include/omp.h")):
    config.available_features.add("openmp")
if any(llvm.parent.glob("lib/clang/*/include/sanitizer/tsan_interface.h")):
    config.available_features.add("tsan-headers")
