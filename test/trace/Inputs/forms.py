"""The ways in which people save or type a trace. Each form turns records into bytes."""

import json
from collections.abc import Callable, Sequence

Record = tuple[int, int, int, str]
Form = Callable[[Sequence[Record]], bytes]

HEADER = "thread,block,time,op\n"


def form(row: str, head: str = "", tail: str = "", between: str = "", code: str = "utf-8") -> Form:
    def write(records: Sequence[Record]) -> bytes:
        rows = [
            row.format(*r, low=r[3].lower(), word="read" if r[3] == "R" else "Write", i=i)
            for i, r in enumerate(records)
        ]
        return (head + between.join(rows) + tail).encode(code)

    return write


FORMS: dict[str, Form] = {
    "commas": form("{},{},{},{}\n", HEADER),
    "no header": form("{},{},{},{}\n"),
    "no last line end": form("{},{},{},{}", between="\n"),
    "comma and blank": form("{}, {}, {}, {}\n", "Thread, Block, Time, Op\n"),
    "semicolons": form("{};{};{};{}\n", "sep=;\nthread;block;time;R/W\n"),
    "tabs": form("{}\t{}\t{}\t{}\n", "Thread ID\tMemory block\tTime (ticks)\tAccess type\n"),
    "aligned tabs": form("{}\t\t{}\t{} {}\n", "thread\tblock\t\ttime\top\n"),
    "blanks": form("{} {} {} {}\n"),
    "aligned blanks": form("{:6} {:21} {:21}  {} \n", " Thread ID Block Time (ns) Access type\n"),
    "other order": form("{2},{3},{0},{1}\n", "time,op,thread,block\n"),
    "header in a comment": form("{1} {0} {3} {2}\n", "# block thread op time\n"),
    "title": form("{},{},{},{}\n", "Accesses (run 3 of 5)\nExported,2024-05-01,,\n\n" + HEADER),
    "title, no header": form("{},{},{},{}\n", "Memory accesses of today\n"),
    "comments": form("{},{},{},{} # a, b, c, d\n\n  // 9,1,1,W\n", "# 9,1,1,W\n" + HEADER),
    "windows": form("{},{},{},{}\r\n", "thread,block,time,op\r\n", ",,,\r\n", code="utf-8-sig"),
    "old mac": form("{},{},{},{}\r"),
    "utf-16": form("{}\t{}\t{}\t{}\r\n", code="utf-16"),
    "quotes": form('"{}","{}","{}","{}"\n', '"thread","block","time","op"\n'),
    "single quotes": form("{}, {}, {}, '{}'\n"),
    "curly quotes": form("{},\u00a0{},{},\u201c{}\u201d\n"),
    "quoted rows": form('"{},{},{},{}"\n', '"thread,block,time,op"\n'),
    "lower case": form("{0},{1},{2},{low}\n"),
    "words": form("{0},{1},{2},{word}\n"),
    "hexadecimal": form("{},{:#x},{:#X},{}\n"),
    "leading zeros": form("{:03},{:010},{:04},{}\n"),
    "decimal point": form("{}.0,{}.0,{}.00,{}\n"),
    "exponent": form("{}E+00,{}.00e0,{},{}\n"),
    "code fence": form("{},{},{},{}\n", "```csv\n" + HEADER, "```\n"),
    "margins": form(",{},{},{},{},,\n", ",thread,block,time,op,,\n"),
    "index column": form("{i},{0},{1},{2},{3}\n", ",thread,block,time,op\n"),
    "note column": form('{},{},"a, ""b"", #c",{},{}\n', "thread,block,note,time,op\n"),
    "repeated header": form(HEADER + "{},{},{},{}\n"),
    "markdown": form("| {} | {} | {} | {} |\n", "|thread|block|time|op|\n|---|---|--:|---|\n"),
    "python": form("({}, {}, {}, {})", "[", "]", ", "),
    "python, named": form("  ({}, {}, {}, '{}'),  # it's one\n", "accesses = [\n", "]\n"),
    "c": form("{{{}, {}, {}, '{}'}}", "{", "}\n", ", "),
    "c, named": form("{{{}, {}, {}, '{}'}} /* x */", "Access a[8] = { // all\n", "\n};\n", ",\n"),
    "tuple a line": form("({}, {}, {}, {})\n", "Accesses (thread, block, time, op):\n"),
    "tuple header": form("({2}, {0}, {1}, {3})", "[(time, thread, block, op), ", "]", ", "),
    "json": lambda records: json.dumps(records, indent=2).encode(),
}
