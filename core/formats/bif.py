"""A Bayesian network in the Interchange Format. It is written whole, and only its graph is read."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from core.errors import InputError, listed
from core.formats.document import Document, substitutes
from core.graph import Graph, Mark

_NAME = r'"[^"\n]+"|[^\s,|(){}"]+'

_KEYWORDS = (
    "network",
    "variable",
    "probability",
    "property",
    "type",
    "discrete",
    "table",
    "default",
)


class Node(NamedTuple):
    name: str
    states: tuple[str, ...]
    parents: tuple[str, ...]
    chances: np.ndarray
    """[the state of each parent..., its own]"""


def recognises(text: str) -> bool:
    return bool(re.search(rf"^ *network[ \t]+(?:{_NAME})?\s*\{{", text[:2000], re.MULTILINE))


def read(text: str) -> Document:
    text = re.sub(r"//.*|/\*(?s:.*?)(\*/|\Z)", "", text)
    nodes = [name.strip('"') for name in re.findall(rf"\bvariable\s+({_NAME})\s*\{{", text)]
    edges = []
    for family in re.findall(r"\bprobability\s*\(([^()]+)\)", text):
        names = [name.strip('"') for name in re.findall(_NAME, family)]
        if unknown := [name for name in names if name not in nodes]:
            raise InputError(
                f"The network has a table for {listed(unknown)}, which it never declares."
            )
        edges += [(parent, Mark.DIRECTED, names[0]) for parent in names[1:]]
    return Document(Graph.of(edges, nodes))


def write(nodes: Sequence[Node], notes: list[str]) -> str:
    """Readers take only plain words for names, so comments say what each stands for."""
    names = _words(tuple(node.name for node in nodes), _word)
    states = {node.name: list(_words(node.states, _state).values()) for node in nodes}
    if changed := [f'"{old}" is {new}' for old, new in names.items() if old != new]:
        notes.append(f"BIF allows only plain names, so {listed(changed)}.")
    lines = ["network whichway {", "}"]
    for node in nodes:
        own = states[node.name]
        spelled = zip((names[node.name], *own), (node.name, *node.states), strict=True)
        lines += [f"// {new}: {_remark(old)}" for new, old in spelled if new != old]
        lines += [f"variable {names[node.name]} {{"]
        lines += [f"  type discrete [ {len(own)} ] {{ {', '.join(own)} }};", "}"]
    for node in nodes:
        given = f" | {', '.join(map(names.__getitem__, node.parents))}" if node.parents else ""
        lines.append(f"probability ( {names[node.name]}{given} ) {{")
        for case in np.ndindex(node.chances.shape[:-1]):
            head = ", ".join(states[name][k] for name, k in zip(node.parents, case, strict=True))
            chances = ", ".join(f"{chance:.9f}" for chance in node.chances[case])
            lines.append(f"  {f'({head})' if head else 'table'} {chances};")
        lines.append("}")
    return "\n".join([*lines, ""])


def _words(texts: tuple[str, ...], spell: Callable[[str], str]) -> dict[str, str]:
    return {text: text for text in texts} | substitutes(texts, spell)


def _state(text: str) -> str:
    return text if re.fullmatch("[0-9]{1,9}", text) else _word(text)


def _word(text: str) -> str:
    """ASCII letters, digits and underscores, with a letter or an underscore first."""
    text = unicodedata.normalize("NFKD", re.sub(r"(?<!\w)-(?=\d)", "minus ", text))
    word = re.sub(r"\W+", "_", text.encode("ascii", "ignore").decode())
    return word if re.match(r"\D", word) and word not in _KEYWORDS else f"_{word}"


def _remark(text: str) -> str:
    """On one line, and with nothing that a reader might take for the end of a comment."""
    return " ".join(text.split()).replace("*/", "* /").replace("/*", "/ *")
