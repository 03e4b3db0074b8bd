"""Makes the reference from the public headers with Doxygen, and fails if a public name has no comment."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

SETTINGS = Path(__file__).resolve().parent
ROOT = SETTINGS.parents[1]
HEADERS = ROOT / "include/limpid"
MAP = ROOT / "docs/reference.md"
OUT = ROOT / "build/reference"


@dataclass
class Subject:
    """A row of a table in docs/reference.md, and one page of the reference."""

    title: str
    first_names: list[str]
    headers: list[Path]


@dataclass
class Part:
    """A section of docs/reference.md."""

    title: str
    note: str
    subjects: list[Subject] = field(default_factory=list)


def page_id(page: Part | Subject) -> str:
    return type(page).__name__.lower() + "-" + re.sub(r"\W+", "-", page.title.lower())


def headers_matching(pattern: str) -> list[Path]:
    """Expands a shell's `*` and one pair of braces."""
    if braces := re.fullmatch(r"(.*)\{(.*)\}(.*)", pattern):
        return [path for word in braces[2].split(",") for path in headers_matching(braces[1] + word + braces[3])]
    return sorted(HEADERS.glob(pattern)) or sys.exit(f"docs/reference.md: there is no header {pattern}")


def read_map() -> list[Part]:
    parts = []
    for section in MAP.read_text(encoding="utf-8").split("\n## ")[1:]:
        title, _, text = section.partition("\n")
        part = Part(title, note=text.partition("|")[0].strip())
        for subject, names, patterns in re.findall(r"^\| (.+) \| (`.+`) \| (`.+`) \|$", text, re.MULTILINE):
            headers = [path for pattern in re.findall("`(.+?)`", patterns) for path in headers_matching(pattern)]
            part.subjects.append(Subject(subject, re.findall("`(.+?)`", names), headers))
        parts.append(part)
    return parts


def require_every_header_once(parts: list[Part]) -> None:
    listed = [path for part in parts for subject in part.subjects for path in subject.headers]
    for path in HEADERS.rglob("*.hpp"):
        if not path.is_relative_to(HEADERS / "detail") and listed.count(path) != 1:
            sys.exit(f"docs/reference.md: {path.relative_to(HEADERS)} must stand in exactly one row")


# What a header says about itself: its first lines of `//` that are not indented.
PREFACE = re.compile(r"^(?://(?: .*)?\n)+", re.MULTILINE)
# An indented example, which Doxygen takes for prose if it comes straight after the first paragraph.
EXAMPLE = re.compile(r"^( *///)((?:\n(?: *///\n)? *///     .*)+)", re.MULTILINE)
# The twin of a getter, by which a temporary returns a copy. It has no comment, and says nothing new.
TWIN_FOR_TEMPORARIES = re.compile(r"^(?! *//)(.*\n) .*\) (?:const)?&& \{.*\}$", re.MULTILINE)
# Doxygen cannot place a specialisation of a template that it is told to leave out.
DETAIL_SPECIALISATION = re.compile(
    r"^template <.*>\n(?:struct detail::(?:.*\n)+?\};|inline .* detail::\w.* = .*;)$", re.MULTILINE
)
# The types of private members would otherwise turn up in the search.
PRIVATE_PART = re.compile(r"^ private:\n(?:  .*\n|\n)*", re.MULTILINE)
# The braces that fill in a constant from the engine's own names.
DETAIL_INITIALISER = re.compile(r"^(inline constexpr .*?)\{.*detail::.*\};$", re.MULTILINE)
# Doxygen would join this to the comment on the next line, which is about the next member.
TRAILING_COMMENT = re.compile(r"///< (.*)")
PUBLIC_NAMESPACE = "namespace (?:limpid|limpid::plot|plot|metrics)"


def mark_examples(text: str) -> str:
    return EXAMPLE.sub(lambda found: f"{found[1]} @code{{.cpp}}{found[2].replace('///     ', '/// ')} @endcode", text)


def introduction(subject: Subject) -> str:
    """Returns the prefaces of the subject's headers, and then a list of the headers that have none."""
    paragraphs, others = [], []
    for path in subject.headers:
        name = f"`{path.relative_to(HEADERS).as_posix()}`"
        if preface := PREFACE.search(path.read_text(encoding="utf-8")):
            words = re.sub(r"^// ?", "", preface[0], flags=re.MULTILINE)
            # A page has the functions first, wherever the header has them.
            paragraphs.append(f"{name}: " + re.sub(r",\s+(at\s+the\s+end|below,)", "", words))
        else:
            others.append(name)
    if others:
        paragraphs.append(f"{'More is' if paragraphs else 'All of this is'} in {', '.join(others)}.")
    return "\n".join(paragraphs)


def write_subjects(parts: list[Part]) -> None:
    overview = ["@mainpage Reference", "Every name is in the namespace `limpid`."]
    # Doxygen leaves out the members of a namespace that has no comment.
    groups = ["@namespace limpid\nThe whole library.", "@namespace limpid::plot\nResults as SVG documents."]
    for part in parts:
        groups.append(f"@defgroup {page_id(part)} {part.title}\n\n{part.note}")
        rows = ["| Subject | Begin with |", "| --- | --- |"]
        for subject in part.subjects:
            groups.append(
                f"@defgroup {page_id(subject)} {subject.title}\n@ingroup {page_id(part)}\n\n{introduction(subject)}"
            )
            links = ", ".join(f'@ref limpid::{name} "{name}"' for name in subject.first_names)
            rows.append(f"| @ref {page_id(subject)} | {links} |")
        overview += [f"## {part.title}", part.note, "\n".join(rows)]
    blocks = ["\n\n".join(overview), *groups]
    text = "\n".join("".join(f"/// {line}\n" for line in block.splitlines()) for block in blocks)
    (OUT / "subjects.dox").write_text(mark_examples(text), encoding="utf-8")


def copy_header(path: Path, subject: Subject) -> None:
    """Puts the header's names on the subject's page. Every line keeps its number, for the messages."""
    text = TWIN_FOR_TEMPORARIES.sub(r"\1", path.read_text(encoding="utf-8"))
    for hidden in (DETAIL_SPECIALISATION, PRIVATE_PART):
        text = hidden.sub(lambda found: "\n" * found[0].count("\n"), text)
    text = DETAIL_INITIALISER.sub(r"\1;", text)
    text = TRAILING_COMMENT.sub(r"/**< @brief \1 */", mark_examples(text))
    # A group does not reach into a namespace, so each one opens it anew.
    begin, end = f"/** @addtogroup {page_id(subject)} */ /** @{{ */", "/** @} */"
    text = re.sub(rf"^{PUBLIC_NAMESPACE} \{{$", rf"\g<0> {begin}", text, flags=re.MULTILINE)
    text = re.sub(rf"^\}}  // {PUBLIC_NAMESPACE}$", rf"{end} \g<0>", text, flags=re.MULTILINE)
    copy = OUT / path.relative_to(ROOT)
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_text(text.replace("#pragma once", begin) + end, encoding="utf-8")


def has_comment(entity: Element) -> bool:
    """A `@throws` or `@param` alone does not count."""
    return any("".join(words.itertext()).strip() for words in entity.findall("briefdescription"))


def place(entity: Element) -> tuple[str, int]:
    location = entity.find("location")
    assert location is not None
    return "include/" + location.attrib["file"].removeprefix("include/"), int(location.attrib["line"])


def undocumented_in(compound: Element) -> Iterator[tuple[str, int, str]]:
    """Yields the file, line and name of all that lacks a comment in a class, concept, namespace or subject."""
    scope = compound.findtext("compoundname", "")
    is_type = compound.get("kind") not in ("group", "namespace")
    if is_type and not has_comment(compound):
        yield *place(compound), scope
    if "<" in scope:
        return
    commented = set()
    for member in sorted(compound.findall("sectiondef/memberdef[@prot='public']"), key=place):
        name = member.findtext("qualifiedname") or member.findtext("name", "")
        if has_comment(member):
            commented.add(name)
        elif name not in commented and not re.search(r"=(default|delete)$", member.findtext("argsstring", "")):
            yield *place(member), name
        for enumerator in member.findall("enumvalue"):
            if not has_comment(enumerator):
                yield *place(member), f"{name}::{enumerator.findtext('name')}"


def undocumented() -> list[tuple[str, int, str]]:
    found: set[tuple[str, int, str]] = set()
    for path in (OUT / "xml").glob("*.xml"):
        for compound in ElementTree.parse(path).findall("compounddef"):
            if compound.get("kind") not in ("page", "dir", "file") and compound.get("prot") != "private":
                found.update(undocumented_in(compound))
    return sorted(found)


def main() -> None:
    parts = read_map()
    require_every_header_once(parts)
    shutil.rmtree(OUT, ignore_errors=True)
    for part in parts:
        for subject in part.subjects:
            for path in subject.headers:
                copy_header(path, subject)
    write_subjects(parts)
    doxygen = subprocess.run(["doxygen", SETTINGS / "Doxyfile"], cwd=OUT, env=os.environ | {"SETTINGS": str(SETTINGS)})
    missing = undocumented()
    for file, line, name in missing:
        print(f"{file}:{line}: {name} has no comment", file=sys.stderr)
    if missing or doxygen.returncode != 0:
        sys.exit(1)
    print(OUT / "html/index.html")


if __name__ == "__main__":
    main()
