"""The options that choose a build, which both scripts share."""

import argparse


def parser_with_draw(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--seed", type=int, default=1, help="chooses the mutants")
    parser.add_argument("--count", type=int, default=150, help="how many mutants to draw")
    parser.add_argument("--jobs", type=int, default=1, help="how many compilers or test cases run at once")
    return parser
