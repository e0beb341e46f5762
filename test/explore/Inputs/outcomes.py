"""Compares the outcomes that `exhaustive` reaches with the right ones.

Usage: outcomes.py RACEWINDOW COMPILER [RANDOM_PROGRAMS]
"""

import functools
import random
import subprocess
import sys
from pathlib import Path

RACEWINDOW, COMPILER = sys.argv[1:3]
RANDOM_PROGRAMS = int(sys.argv[3]) if len(sys.argv) > 3 else 25

# An operation is (name, variable, number). Each thread has one register, `r`.
Operation = tuple[str, int, int]
Program = tuple[tuple[Operation, ...], ...]
Values = tuple[int, ...]

CODE = {
    "load": "r = 4 * r + v[{0}];",
    "store": "v[{0}] = {1};",
    "copy": "v[{0}] = r % 4;",
    "add": "r = 4 * r + v[{0}]++;",
    "swap_if": "{{ int e = {1}; r = 4 * r + atomic_compare_exchange_strong(&v[{0}], &e, 3); }}",
    "if_odd": "if (r % 2) v[{0}] = {1};",
    "await": "while (!v[{0}] && !v[{1}]) {{}}",
    "lock": "pthread_mutex_lock(&m); guarded = 2 * guarded + {1};",
    "unlock": "pthread_mutex_unlock(&m);",
    "try": "if (!pthread_mutex_trylock(&m)) {{ r = 4 * r + 1; pthread_mutex_unlock(&m); }}",
}

PRELUDE = """
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
static atomic_int v[4];
static pthread_mutex_t m;
static int guarded, results[4];
#define L(i, order) r = 10 * r + atomic_load_explicit(&v[i], __ATOMIC_##order);
#define S(i, value, order) atomic_store_explicit(&v[i], value, __ATOMIC_##order);
#define A(i, order) r = 10 * r + atomic_fetch_add_explicit(&v[i], 1, __ATOMIC_##order);
#define F(order) atomic_thread_fence(__ATOMIC_##order);
static void run(int count, void *(**bodies)(void *)) {
  pthread_t threads[4];
  for (int i = 0; i < count; i++) pthread_create(&threads[i], 0, bodies[i], 0);
  for (int i = 0; i < count; i++) pthread_join(threads[i], 0);
  int last[] = {v[0], v[1], v[2], guarded};
  FILE *log = fopen("outcomes", "a");
  for (int i = 0; i < count; i++) fprintf(log, "%d ", results[i]);
  fprintf(log, "%d %d %d %d\\n", last[0], last[1], last[2], last[3]);
  fclose(log);
}
"""

# Threads, the start of the outcome in question, and whether C++ allows it. An outcome is each
# thread's loads as digits, and then the last values of the variables.
MP = ("S(0,1,RELAXED) S(1,1,{})", "L(1,{}) L(0,RELAXED)")
SB = ("S(0,1,{0}) {2} L(1,{1})", "S(1,1,{0}) {2} L(0,{1})")
IRIW = ("S(0,1,{0})", "S(1,1,{0})", "L(0,{1}) L(1,{1})", "L(1,{1}) L(0,{1})")
TWO_WRITES = ("S(0,1,{0}) {1} S(1,2,{0})", "S(1,1,{0}) {1} S(0,2,{0})")


def shape(threads: tuple[str, ...], *orders: str) -> list[str]:
    return [thread.format(*orders) for thread in threads]


LITMUS: dict[str, tuple[list[str], Values, bool]] = {
    "message passing, relaxed": (shape(MP, "RELAXED"), (0, 10), True),
    "message passing, half": ([MP[0].format("RELEASE"), MP[1].format("RELAXED")], (0, 10), True),
    "message passing, both": ([MP[0].format("RELEASE"), MP[1].format("ACQUIRE")], (0, 10), False),
    "message passing, fences": (
        ["S(0,1,RELAXED) F(RELEASE) S(1,1,RELAXED)", "L(1,RELAXED) F(ACQUIRE) L(0,RELAXED)"],
        (0, 10),
        False,
    ),
    "release sequence": (
        [MP[0].format("RELEASE"), "A(1,RELAXED)", MP[1].format("ACQUIRE")],
        (0, 1, 20),
        False,
    ),
    "store buffering, release and acquire": (shape(SB, "RELEASE", "ACQUIRE", ""), (0, 0), True),
    "store buffering, seq_cst": (shape(SB, "SEQ_CST", "SEQ_CST", ""), (0, 0), False),
    "store buffering, fences": (shape(SB, "RELAXED", "RELAXED", "F(SEQ_CST)"), (0, 0), False),
    "store buffering, weak fences": (shape(SB, "RELAXED", "RELAXED", "F(ACQ_REL)"), (0, 0), True),
    "independent reads, acquire": (shape(IRIW, "RELEASE", "ACQUIRE"), (0, 0, 10, 10), True),
    "independent reads, seq_cst": (shape(IRIW, "SEQ_CST", "SEQ_CST"), (0, 0, 10, 10), False),
    "two writes, release": (shape(TWO_WRITES, "RELEASE", ""), (0, 0, 1, 1), True),
    "two writes, fences": (shape(TWO_WRITES, "RELAXED", "F(SEQ_CST)"), (0, 0, 1, 1), False),
    "causality, relaxed": (
        ["S(0,1,RELAXED)", "L(0,RELAXED) S(1,1,RELAXED)", MP[1].format("ACQUIRE")],
        (0, 1, 10),
        True,
    ),
    "causality, release": (
        ["S(0,1,RELAXED)", "L(0,RELAXED) S(1,1,RELEASE)", MP[1].format("ACQUIRE")],
        (0, 1, 10),
        False,
    ),
    "coherence": (["S(0,1,RELAXED) S(0,2,RELAXED)", "L(0,RELAXED) L(0,RELAXED)"], (0, 21), False),
    "atomic updates": (["A(0,RELAXED)", "A(0,RELAXED)"], (0, 0), False),
}


def random_program(seed: int) -> Program:
    dice = random.Random(seed)
    names = ["load", "load", "store", "store", "copy", "add", "swap_if", "if_odd", "try", "lock"]
    threads = []
    for _ in range(count := dice.choice([2, 3, 3])):
        thread: list[Operation] = []
        for _ in range(5 - count):
            name = dice.choice(names)
            thread.append((name, dice.randrange(2), dice.randrange(3)))
            if name == "lock":
                thread += [("load", dice.randrange(2), 0), ("unlock", 0, 0)]
        threads.append(thread)
    # The third variable is only ever raised, so the wait for it ends.
    if dice.random() < 0.5:
        threads[0].insert(dice.choice([0, len(threads[0])]), ("store", 2, 1))
        threads[1].insert(dice.choice([0, len(threads[1])]), ("await", 2, 2))
    return tuple(map(tuple, threads))


def enumerate_outcomes(program: Program) -> frozenset[Values]:
    """Tries every thread in every state. A successful `try` holds the lock for a step."""

    def replace(values: Values, index: int, value: int) -> Values:
        return (*values[:index], value, *values[index + 1 :])

    @functools.cache
    def search(places: Values, registers: Values, memory: Values, owner: int) -> frozenset[Values]:
        if places == tuple(map(len, program)):
            return frozenset([registers + memory])
        found: set[Values] = set()
        for me, thread in enumerate(program):
            if places[me] == len(thread):
                continue
            name, variable, number = thread[places[me]]
            old, register = memory[variable], registers[me]
            holder, after, advance = owner, memory, 1
            if (name == "lock" and owner >= 0) or (name == "await" and not old):
                continue
            if name in ("load", "add", "swap_if"):
                register = 4 * register + (old == number if name == "swap_if" else old)
            stored = {"store": number, "copy": register % 4, "add": old + 1}.get(name)
            if name == "swap_if" and old == number:
                stored = 3
            elif name == "if_odd" and register % 2:
                stored = number
            elif name == "lock":
                holder, after = me, replace(memory, 3, 2 * memory[3] + number)
            elif name == "unlock" or (name == "try" and owner == me):
                holder = -1
            elif name == "try" and owner < 0:
                holder, register, advance = me, 4 * register + 1, 0
            if stored is not None:
                after = replace(memory, variable, stored)
            place = replace(places, me, places[me] + advance)
            found |= search(place, replace(registers, me, register), after, holder)
        return frozenset(found)

    return search((0,) * len(program), (0,) * len(program), (0, 0, 0, 0), -1)


def build(programs: list[list[str]]) -> None:
    text, cases = PRELUDE, ""
    for number, threads in enumerate(programs):
        for index, body in enumerate(threads):
            text += f"static void *t{number}_{index}(void *a) {{ int r = 0; {body}"
            text += f" results[{index}] = r; return a; }}\n"
        bodies = ", ".join(f"t{number}_{index}" for index in range(len(threads)))
        cases += f"case {number}: run({len(threads)}, (void *(*[])(void *)){{{bodies}}}); break;\n"
    text += f"int main(int c, char **w) {{ switch (atoi(w[1])) {{{cases}}} }}"
    Path("all.c").write_text(text)
    subprocess.run([COMPILER, "-O1", "all.c", "-o", "all"], check=True)


def reached(number: int, model: str) -> set[Values]:
    log = Path("outcomes")
    log.unlink(missing_ok=True)
    options = f"--strategy exhaustive --schedules 100000 --memory-model {model}".split()
    output = subprocess.check_output([RACEWINDOW, "explore", *options, "--", "./all", str(number)])
    assert b"explore: verified" in output, output
    return {tuple(map(int, line.split())) for line in log.read_text().splitlines()}


def main() -> None:
    programs = [random_program(seed) for seed in range(RANDOM_PROGRAMS)]
    texts = [
        [" ".join(CODE[name].format(*rest) for name, *rest in thread) for thread in program]
        for program in programs
    ]
    build(texts + [threads for threads, _, _ in LITMUS.values()])
    for seed, program in enumerate(programs):
        wrong = reached(seed, "sc") ^ enumerate_outcomes(program)
        assert not wrong, f"seed {seed}: {program} differs in {wrong}"
    for number, (name, (_, outcome, is_allowed)) in enumerate(LITMUS.items(), len(programs)):
        starts = {each[: len(outcome)] for each in reached(number, "c11")}
        assert (outcome in starts) == is_allowed, f"{name}: reached {starts}"


main()
