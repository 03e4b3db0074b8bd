"""Finds every place in include/ where a small mutation applies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from clang.cindex import Cursor
from clang.cindex import CursorKind as Kind
from source import declarations, text_of

Span = tuple[int, int]

OPERATORS = {
    "relational": {"<": "<= >", "<=": "< >=", ">": ">= <", ">=": "> <=", "==": "!=", "!=": "=="},
    "arithmetic": {"+": "-", "-": "+", "*": "/", "/": "*", "%": "/", "&": "|", "|": "&", "^": "|"},
    "logical": {"&&": "||", "||": "&&"},
    "assignment": {"+=": "-= =", "-=": "+= =", "*=": "/= =", "/=": "*= =", "|=": "&= =", "&=": "|= =", "^=": "|= ="},
}
EXTREME = re.compile(r"\b(min|max|min_element|max_element|minCoeff|maxCoeff|cwiseMin|cwiseMax)$")
OPPOSITES = {"min": "max", "max": "min", "Min": "Max", "Max": "Min"}
NUMBER = re.compile(r"(0x[\da-f']+|0b[01']+|[\d'.]+(?:e[-+]?\d+)?)([ulf]*)", re.IGNORECASE)

OPERATIONS = {Kind.BINARY_OPERATOR, Kind.COMPOUND_ASSIGNMENT_OPERATOR, Kind.CALL_EXPR}
LITERALS = {Kind.INTEGER_LITERAL, Kind.FLOATING_LITERAL, Kind.CXX_BOOL_LITERAL_EXPR}
NAMES = {Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR}
LABELS = {Kind.CASE_STMT, Kind.DEFAULT_STMT}
LOOPS = {Kind.FOR_STMT, Kind.CXX_FOR_RANGE_STMT, Kind.WHILE_STMT}
JUMPS = {Kind.BREAK_STMT, Kind.CONTINUE_STMT}


@dataclass(frozen=True, order=True)
class Site:
    header: str
    span: Span
    kind: str
    replacements: tuple[str, ...]
    # The statements that the switch holds twice, once mutated. It is empty outside a function's body.
    scope: Span


def span_of(cursor: Cursor) -> Span:
    extent = cursor.extent
    return extent.start.offset, extent.end.offset


def other_constants(literal: str) -> tuple[str, ...]:
    if literal in ("true", "false"):
        return ("false",) if literal == "true" else ("true",)
    number = NUMBER.fullmatch(literal)
    if not number:
        return ()
    digits, suffix = number[1].replace("'", ""), number[2]
    if re.fullmatch(r"0[xb].*|\d+", digits, re.IGNORECASE):
        whole = int(digits) if digits.isdigit() else int(digits, 0)
        return tuple(f"{other}{suffix}" for other in (whole + 1, whole - 1) if other >= 0)
    return (f"{2 * float(digits) or 1.0}{suffix}",)


class Finder:
    """Walks the declarations of one header."""

    def __init__(self, header: str) -> None:
        self.header = header
        self.text = text_of(header)

    def sites(self, cursor: Cursor, scope: Span) -> Iterator[Site]:
        children = list(cursor.get_children())
        statements = self.statements_among(cursor, children)
        for span, kind, replacements in self.changes(cursor, children, statements):
            if replacements:
                yield Site(self.header, span, kind, replacements, scope)
        for place, child in enumerate(children):
            if place not in statements or child.kind in LABELS or child.kind == Kind.COMPOUND_STMT:
                yield from self.sites(child, scope)
            elif child.kind == Kind.DECL_STMT:
                # What follows a declaration needs its names, so the scope runs to the end of the block.
                yield from self.sites(child, (span_of(child)[0], self.with_semicolon(children[-1])[1]))
            else:
                statement = self.with_semicolon(child)
                if self.can_be_dropped(child):
                    yield Site(self.header, statement, "dropped", (";",), statement)
                yield from self.sites(child, statement)

    def statements_among(self, cursor: Cursor, children: list[Cursor]) -> range:
        """Returns the places of the children that stand where any statement could."""
        count = len(children)
        if cursor.kind == Kind.COMPOUND_STMT:
            return range(count)
        if cursor.kind == Kind.IF_STMT:
            between = self.text[span_of(children[-2])[1] : span_of(children[-1])[0]]
            return range(count - (2 if re.search(r"\belse\b", between) else 1), count)
        return range(count - 1, count) if cursor.kind in LOOPS or cursor.kind in LABELS else range(0)

    def with_semicolon(self, statement: Cursor) -> Span:
        start, end = span_of(statement)
        return start, end + self.text.startswith(";", end)

    def can_be_dropped(self, statement: Cursor) -> bool:
        if statement.kind == Kind.IF_STMT:
            children = list(statement.get_children())
            return len(self.statements_among(statement, children)) == 1
        return statement.kind.is_expression() or statement.kind in JUMPS

    def changes(
        self, cursor: Cursor, children: list[Cursor], statements: range
    ) -> Iterator[tuple[Span, str, tuple[str, ...]]]:
        kind = cursor.kind
        if kind in OPERATIONS and len(children) >= 2:
            yield from self.operator_changes(cursor, span_of(children[0])[1], span_of(children[-1])[0])
        elif kind in LITERALS:
            start, end = span_of(cursor)
            yield (start, end), "constant", other_constants(self.text[start:end])
        elif kind in (Kind.IF_STMT, Kind.CONDITIONAL_OPERATOR):
            condition = children[statements.start - 1 if statements else 0]
            start, end = span_of(condition)
            if self.text[end:].lstrip().startswith((")", "?")) and not re.match(r"[^(]* = ", self.text[start:end]):
                yield (start, end), "negated", (f"!({self.text[start:end]})",)
        elif kind in NAMES:
            start, end = span_of(cursor)
            if name := EXTREME.search(self.text, start, end):
                yield name.span(), "extreme", (re.sub("[mM](in|ax)", lambda word: OPPOSITES[word[0]], name[0]),)

    def operator_changes(self, cursor: Cursor, start: int, end: int) -> Iterator[tuple[Span, str, tuple[str, ...]]]:
        operator = self.text[start:end].strip()
        if operator in ("+", "+=") and self.joins_text(cursor):
            return
        for kind, swaps in OPERATORS.items():
            if operator in swaps:
                first = self.text.index(operator, start)
                yield (first, first + len(operator)), kind, tuple(swaps[operator].split())

    def joins_text(self, cursor: Cursor) -> bool:
        """Strings have no minus. Within a template the type may be unknown, and a literal gives them away."""
        start, end = span_of(cursor)
        type_name = cursor.type.get_canonical().spelling
        return "basic_string" in type_name or ("dependent" in type_name and '"' in self.text[start:end])


def all_sites() -> list[Site]:
    found = {site for header, cursor in declarations() for site in Finder(header).sites(cursor, (0, 0))}
    # A default argument is visited where it is declared and again at calls, which may be in another scope or header.
    return sorted(site for site in found if site.scope == (0, 0) or site.scope[0] <= site.span[0] < site.scope[1])
