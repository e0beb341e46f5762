"""Prints a random C program that touches the recorder's arena between barriers.

Usage: generate.py SEED FUNCTIONS
"""

import random
import sys

PRELUDE = """
#include <string.h>
typedef unsigned char u8;
typedef unsigned short __attribute__((may_alias, aligned(1))) u16;
typedef unsigned __attribute__((may_alias, aligned(1))) u32;
typedef unsigned long __attribute__((may_alias, aligned(1))) u64;
extern u8 Arena[512];
void barrier(void);
__attribute__((noinline)) static long quiet(u8 *P, long X) { return P[X & 7]++; }
__attribute__((noinline)) static void noisy(long X) { if (X & 1) barrier(); }
volatile long Result, One = 1;
"""


class Function:
    """No access strays more than 250 bytes above its base pointer."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.labels = 0
        self.barriers = chance.choice([0, 0, 0.05, 0.2])

    def place(self, counters: list[str]) -> str:
        width = self.chance.choice([8, 16, 32, 32, 64])
        index = str(self.chance.randrange(6))
        if counters and self.chance.random() < 0.7:
            counter = self.chance.choice(counters[-2:])
            index += self.chance.choice([" + ", " + ", " + 12 - ", " + 2 * "]) + counter
        return f"((u{width} *){self.chance.choice('PPQ')})[{index}]"

    def condition(self, counters: list[str]) -> str:
        bit = self.chance.choice(["0", "1", "2", *counters])
        return f"(Bits >> {bit} & 1)"

    def simple(self, counters: list[str]) -> str:
        if self.chance.random() < self.barriers:
            return self.chance.choice(["barrier();", "noisy(Bits >> 1);"])
        place, other = self.place(counters), self.place(counters)
        size = self.chance.choice(["N", "3", "16"])
        choices = {
            f"Sum += {place};": 6,
            f"{place} = Sum;": 4,
            f"{place} += {other};": 4,
            f"Sum += {self.condition(counters)} ? {place} : {other};": 2,
            "Sum += quiet(P, Bits);": 1,
            f"memset(&{place}, Bits, {size});": 1,
            f"memmove(&{place}, &{other}, {size});": 1,
        }
        return self.chance.choices(list(choices), list(choices.values()))[0]

    def loop(self, counters: list[str], depth: int) -> str:
        name = f"I{len(counters)}"
        bound = self.chance.choice(["N", "N", "N", "5", "12"])
        head = self.chance.choice([
            f"long {name} = 0; {name} < {bound}; ++{name}",
            f"int {name} = 0; {name} < {bound}; {name} += 2",
            f"long {name} = {bound} - 1; {name} >= 0; --{name}",
        ])
        return f"for ({head}) {self.block([*counters, name], depth - 1)}"

    def statement(self, counters: list[str], depth: int) -> str:
        roll = self.chance.random() if depth else 1
        test = f"if {self.condition(counters)}"
        if roll < 0.25:
            return self.loop(counters, depth)
        if roll < 0.33:
            return f"{test} {self.block(counters, depth - 1)}"
        if roll < 0.40:
            return f"{test} " + " else ".join(self.block(counters, depth - 1) for _ in range(2))
        if roll < 0.45 and counters:
            return f"{test} {self.chance.choice(['break', 'continue', 'return Sum'])};"
        if roll < 0.48:
            return self.tangle(counters)
        return self.simple(counters)

    def tangle(self, counters: list[str]) -> str:
        """A cycle with two ways in."""
        self.labels += 1
        first, second = f"First{self.labels}", f"Second{self.labels}"
        return (
            f"{{ long Left = N; if {self.condition(counters)} goto {second};\n"
            f"{first}: {self.simple(counters)}\n{second}: {self.simple(counters)}\n"
            f"if (Left-- > 0) goto {first}; }}"
        )

    def block(self, counters: list[str], depth: int) -> str:
        count = self.chance.randint(1, 3 if counters else 5)
        return "{\n" + "\n".join(self.statement(counters, depth) for _ in range(count)) + "\n}"


def main() -> None:
    chance = random.Random(int(sys.argv[1]))
    print(PRELUDE)
    calls = []
    for number in range(int(sys.argv[2])):
        function = Function(chance)
        # With restrict, the optimizer may rightly move an access across a barrier.
        alias = "" if function.barriers else chance.choice(["", "restrict"])
        print("__attribute__((noinline))")
        print(f"long f{number}(u8 *{alias} P, u8 *Q, long N, long Bits) {{")
        print(f"unsigned long Sum = Bits; {function.block([], 3)} return Sum; }}")
        for count in [0, 1, chance.randint(2, 11), 12]:
            bits = chance.getrandbits(13)
            arguments = f"Arena + One - 1, Arena + 256 * One, {count} * One, {bits} * One"
            calls.append(f"Result = f{number}({arguments}); barrier();")
    print("int main(void) {", *calls, "}", sep="\n")


main()
