"""Draws mutants, and writes them into a header's text behind their switches."""

import random
import re
from dataclasses import dataclass

from sites import Span, all_sites
from source import line_at, readable, text_of

# Numbers and literals are matched too, so that nothing within them is taken for a comment.
TOKEN = re.compile(r"""(//[^\n]*)|\b\d[\w']*|R"(\w*)\(.*?\)\2"|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.DOTALL)


@dataclass
class Mutant:
    number: int
    header: str
    span: Span
    kind: str
    replacement: str
    scope: Span
    # Why it cannot be put behind a switch, or nothing if it can.
    obstacle: str = ""

    def mutated(self, start: int, end: int) -> str:
        text = text_of(self.header)
        return text[start : self.span[0]] + self.replacement + text[self.span[1] : end]

    def change(self) -> tuple[str, str]:
        """Returns the lines that change, before and after."""
        text = text_of(self.header)
        start, end = text.rfind("\n", 0, self.span[0]) + 1, text.index("\n", self.span[1])
        return readable(text[start:end]), readable(self.mutated(start, end))

    def __str__(self) -> str:
        was, now = self.change()
        place = f"{self.header}:{line_at(self.header, self.span[0])}"
        return f"{self.number} {place} ({self.kind})\n    was: {was}\n    now: {now}"


def obstacle_to(header: str, scope: Span) -> str:
    statements = text_of(header)[scope[0] : scope[1]]
    if not statements:
        return "it is outside any function's body"
    if re.search(r"^\s*#", statements, re.MULTILINE) or any("\n" in token[0] for token in TOKEN.finditer(statements)):
        return "its statement holds a directive or a literal of several lines"
    return ""


def draw(seed: int, count: int) -> list[Mutant]:
    """Draws sites without replacement until `count` have no known obstacle. Those that have one are returned too."""
    generator = random.Random(seed)
    sites = all_sites()
    print(f"include/ has {len(sites)} sites.")
    generator.shuffle(sites)
    mutants: list[Mutant] = []
    while sum(not mutant.obstacle for mutant in mutants) < count:
        site = sites.pop()
        replacement = generator.choice(site.replacements)
        obstacle = obstacle_to(site.header, site.scope)
        mutants.append(Mutant(len(mutants) + 1, site.header, site.span, site.kind, replacement, site.scope, obstacle))
    return mutants


def on_one_line(code: str) -> str:
    return TOKEN.sub(lambda token: "" if token[1] else token[0], code).replace("\n", " ")


def with_switches(header: str, mutants: list[Mutant]) -> str:
    """Returns the header with `if (on) { mutated scope } else { scope }` for each mutant. Lines keep their numbers."""
    insertions = []
    for mutant in mutants:
        if mutant.header == header and not mutant.obstacle:
            start, end = mutant.scope
            mutated = on_one_line(mutant.mutated(start, end))
            # Where scopes meet, one closes before the next opens, and the wider one opens first.
            insertions.append((start, -end, f"if (::mutation::is_on<{mutant.number}>()) {{ {mutated} }} else {{ "))
            insertions.append((end, -end - len(text_of(header)), " }"))
    text = text_of(header)
    for offset, _, insertion in sorted(insertions, reverse=True):
        text = text[:offset] + insertion + text[offset:]
    return text
