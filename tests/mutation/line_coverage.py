#!/usr/bin/python3
"""Reports the line coverage of include/, and lists the functions and lines that no test case runs."""

import itertools
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from cases import PROFILES, all_programs, unmutated_pass
from clang.cindex import Cursor
from clang.cindex import CursorKind as Kind
from mutated_copy import COPY, WORK, build
from options import parser_with_draw
from source import declarations, readable, text_of

# For each line that holds code, whether it ran.
Lines = dict[int, bool]


def measured_lines() -> dict[str, Lines]:
    merged = WORK / "merged.profdata"
    subprocess.run(["llvm-profdata-19", "merge", "--sparse", "-o", merged, *PROFILES.iterdir()], check=True)
    command = ["llvm-cov-19", "export", "--format=lcov", "--skip-functions", "--skip-branches", "--num-threads=1"]
    command += [f"--instr-profile={merged}", *(f"--object={program}" for program in all_programs())]
    records = subprocess.check_output([*command, "--sources", COPY / "include"], text=True)
    measured: dict[str, Lines] = defaultdict(dict)
    for record in records.splitlines():
        key, _, value = record.partition(":")
        if key == "SF":
            lines = measured[str(Path(value).relative_to(COPY))]
        elif key == "DA":
            line, count = value.split(",")
            lines[int(line)] = count != "0"
    return measured


def functions_in(cursor: Cursor) -> Iterator[tuple[Cursor, range]]:
    """Yields each function that has statements, with the lines of its body."""
    for child in cursor.get_children():
        if child.kind == Kind.COMPOUND_STMT and list(child.get_children()):
            yield cursor, range(child.extent.start.line, child.extent.end.line + 1)
        elif child.kind.is_declaration():
            yield from functions_in(child)


def gaps_in(header: str, lines: Lines, functions: list[tuple[Cursor, range]]) -> list[tuple[int, str]]:
    """Also adds to `lines` the templates that are never instantiated, of which llvm-cov knows nothing."""
    text = ["", *text_of(header).split("\n")]
    gaps, listed = [], set()
    for function, body in functions:
        if any(lines.get(line) for line in body):
            continue
        is_compiled = any(line in lines for line in body)
        lines |= {line: False for line in body if text[line].strip() and not text[line].lstrip().startswith("//")}
        listed |= set(body)
        state = "never called" if is_compiled else "never instantiated"
        if "constexpr" in text[function.location.line].partition("(")[0]:
            state += ", unless at compile time"
        gaps.append((body[0], f"{function.location.line}-{body[-1]} function {function.spelling}: {state}"))
    for is_gap, group in itertools.groupby(sorted(lines), lambda line: not lines[line] and line not in listed):
        run = list(group)
        if is_gap:
            gaps.append((run[0], f"{run[0]}-{run[-1]} lines: {readable(text[run[0]])}"))
    return sorted(gaps)


def main() -> None:
    options = parser_with_draw(__doc__).parse_args()
    build(options.seed, options.count, options.jobs)
    unmutated_pass(options.jobs)
    measured = measured_lines()
    functions: dict[str, list[tuple[Cursor, range]]] = defaultdict(list)
    for header, cursor in declarations():
        functions[header] += functions_in(cursor)

    reached: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for header in sorted(functions):
        lines = measured[header]
        if gaps := gaps_in(header, lines, functions[header]):
            print(header, *(gap for _, gap in gaps), sep="\n    ")
        for folder in (str(Path(header).parent), "total"):
            reached[folder] += sum(lines.values())
            total[folder] += len(lines)
    for folder in sorted(+total):
        print(f"{folder:40} {reached[folder]:6} of {total[folder]:6} lines {reached[folder] / total[folder]:7.1%}")


if __name__ == "__main__":
    main()
