"""Count the tests in JUnit files. Fails unless some passed and none failed."""

import sys
from collections import Counter
from xml.etree import ElementTree


def verdict(case: ElementTree.Element) -> str:
    if case.find("failure") is not None:
        return "failed"
    is_skipped = case.find("skipped") is not None or case.get("status") == "notrun"
    return "skipped" if is_skipped else "passed"


def main(paths: list[str]) -> int:
    counts: Counter[str] = Counter()
    for path in paths:
        try:
            counts.update(map(verdict, ElementTree.parse(path).iter("testcase")))
        except (OSError, ElementTree.ParseError) as error:
            print(f"A suite did not finish: {error}")
            counts["failed"] += 1
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return int(counts["failed"] > 0 or counts["passed"] == 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
