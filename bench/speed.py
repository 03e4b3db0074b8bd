"""Times limpid beside each peer on the same model and rows, and checks that the answers agree."""

import argparse
import re
import sys

import speed_catboost
import speed_kernel
import speed_linear
import speed_local
import speed_methods
import speed_pipelines
import speed_sparse
import speed_trees
from harness import Limpid, Scoreboard, print_setting


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run speed", description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="run the jobs whose titles match")
    only = parser.parse_args().only
    print_setting()
    limpid, board = Limpid(), Scoreboard()
    for title, job in [
        *speed_trees.jobs(),
        *speed_sparse.jobs(),
        *speed_methods.jobs(),
        *speed_kernel.jobs(),
        *speed_local.jobs(),
        *speed_catboost.jobs(),
        *speed_linear.jobs(),
        *speed_pipelines.jobs(),
    ]:
        if re.search(only, title, re.IGNORECASE):
            job(limpid, board, title)
    return 1 if board.disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
