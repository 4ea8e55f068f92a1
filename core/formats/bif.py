"""The structure of a Bayesian network in the Interchange Format. Its probabilities are not read."""

import re

from core.errors import InputError, listed
from core.formats.document import Document
from core.graph import Graph, Mark

_NAME = r'"[^"\n]+"|[^\s,|(){}"]+'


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
