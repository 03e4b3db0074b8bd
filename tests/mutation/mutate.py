#!/usr/bin/python3
"""Draws small mutations of include/ at random, and says how many of them the tests catch."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import Case, failure_with, unmutated_pass
from mutants import Mutant
from mutated_copy import build
from options import parser_with_draw

EQUIVALENTS = Path(__file__).with_name("equivalent.json")


def reason_for_equivalence(mutant: Mutant) -> str:
    for entry in json.loads(EQUIVALENTS.read_text()):
        if entry["header"] == mutant.header and (entry["was"], entry["now"]) == mutant.change():
            return entry["reason"]
    return ""


def judge(mutant: Mutant, cases: list[Case]) -> tuple[str, str]:
    """Returns the verdict and its grounds."""
    if mutant.obstacle:
        return "set aside", mutant.obstacle
    if reason := reason_for_equivalence(mutant):
        return "equivalent", reason
    reaching = [case for case in cases if mutant.number in case.reaches]
    for case in reaching:
        if failure := failure_with(mutant.number, case):
            return "caught", f'"{case.name}" {failure}'
    if not reaching:
        return "unreached", "no test case runs it"
    return "survived", f'it passes {len(reaching)} test cases, the quickest being "{reaching[0].name}"'


def main() -> None:
    parser = parser_with_draw(__doc__)
    parser.add_argument("--only", type=int, nargs="+", metavar="NUMBER", help="runs just these mutants of the draw")
    options = parser.parse_args()
    mutants = build(options.seed, options.count, options.jobs)
    if options.only:
        mutants = [mutant for mutant in mutants if mutant.number in options.only]
    cases = unmutated_pass(options.jobs)

    tally: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        judgements = pool.map(lambda mutant: judge(mutant, cases), mutants)
        for mutant, (verdict, grounds) in zip(mutants, judgements, strict=True):
            tally[verdict] += 1
            print(f"{verdict} {mutant}\n    why: {grounds}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in tally.most_common()))
    if counted := tally["caught"] + tally["survived"] + tally["unreached"]:
        print(f"The tests catch {tally['caught']} of {counted} mutants ({tally['caught'] / counted:.1%}).")


if __name__ == "__main__":
    main()
