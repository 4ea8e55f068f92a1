"""DAGitty's model syntax."""

import re
from collections import deque
from itertools import product

from core.errors import InputError, listed
from core.formats import caveats
from core.formats.document import Document, edge_from_sign, flags_in, parse_point, substitutes
from core.graph import Graph, Mark

MOST_NESTING = 50
MOST_EDGES = 500_000

_START = re.compile(r'\s*(dag|pdag|mag|pag)(\s+[\w.]+|\s*"[^"\n]*")?\s*\{', re.IGNORECASE)
_TOKEN = re.compile(
    r'(?P<quoted>"(?:[^"\\]|\\.)*")|(?P<sign><->|<-@|@->|@-@|@--|--@|->|<-|--)'
    r"|(?P<word>-?[\w.]+)|(?P<symbol>[{}\[\]=])|(?P<gap>[\s;,]+)|(?P<stray>.)",
    re.DOTALL,
)
_RESERVED = ("graph", "node")
_SYNONYMS = {
    "e": "exposure",
    "source": "exposure",
    "o": "outcome",
    "target": "outcome",
    "l": "latent",
    "u": "latent",
    "unobserved": "latent",
    "s": "selected",
    "a": "adjusted",
}


def recognises(text: str) -> bool:
    return bool(_START.match(text))


def read(text: str) -> Document:
    parser = _Parser(text)
    kind = parser.take("word").lower()
    if parser.tokens[0] != ("symbol", "{"):
        parser.take("word", "quoted")  # The model's name.
    parser.operand(0)
    if len(parser.tokens) > 1:
        raise InputError(
            f'The dagitty model goes on after its last brace: "{parser.tokens[0][1]}".'
        )
    nodes = parser.nodes
    graph = Graph.of(parser.edges, nodes)
    if "graph" in nodes and not graph.adjacent[graph.index["graph"]]:
        parser.settings |= nodes.pop("graph")  # As in `graph [bb="0,0,1,1"]`.
        graph = Graph.of(parser.edges, nodes)
    roles = {name: [_SYNONYMS.get(key, key) for key in facts] for name, facts in nodes.items()}
    flags = flags_in({"ancestral": kind in ("mag", "pag"), **parser.settings})
    points = {name: parse_point(facts.get("pos", "")) for name, facts in nodes.items()}
    originals = {name: facts["original"] for name, facts in nodes.items() if "original" in facts}
    return Document.of(graph, roles, flags, points).renamed(originals)


def write(document: Document, notes: list[str]) -> str:
    names = substitutes(document.graph.nodes, _unreserved)
    if names:
        notes.append(f"dagitty reserves the name {listed(names)}, so an underscore was added.")
    originals = {new: old for old, new in names.items()}
    document = document.renamed(names)
    notes += caveats.of_dagitty(document)
    # pgmpy's reader takes a setting of the graph, or an attribute of an edge, only within braces.
    lines = [f"{_kind(document)} {{"]
    lines += [f'{{ {flag}="true" }}' for flag in document.flags if flag != "ancestral"]
    for name in document.graph.nodes:
        # It heeds only a node's first attribute, and takes any that starts with "o" for "outcome".
        facts = sorted(document.roles(name), key=lambda role: role != "latent")
        if name in document.positions:
            facts.append('pos="{:.3f},{:.3f}"'.format(*document.positions[name]))
        if name in originals:
            facts.append(f"renamed=true,original={_quoted(originals[name])}")
        lines.append(f"{_quoted(name)} [{','.join(facts)}]" if facts else _quoted(name))
    for edge in document.graph.edges:
        line = f"{_quoted(edge.a)} {edge.mark.replace('o', '@')} {_quoted(edge.b)}"
        facts = [
            f"{k}={_quoted(str(v))}" for k, v in document.edge_attributes.get(edge, {}).items()
        ]
        lines.append(f"{{ {line} [{','.join(facts)}] }}" if facts else line)
    return "\n".join([*lines, "}\n"])


def _kind(document: Document) -> str:
    marks = {edge.mark for edge in document.graph.edges}
    if any("o" in mark for mark in marks):
        return "pag"
    if document.ancestral:
        return "mag"
    return "pdag" if Mark.UNDIRECTED in marks else "dag"


def _unreserved(name: str) -> str:
    return f"{name}_" if name.lower() in _RESERVED else name


def _quoted(name: str) -> str:
    plain = re.fullmatch(r"[0-9A-Za-z_.]+", name)
    return name if plain else '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


class _Parser:
    def __init__(self, text: str) -> None:
        found = ((match.lastgroup, match[0]) for match in _TOKEN.finditer(text))
        self.tokens = deque([*(token for token in found if token[0] != "gap"), ("end", "the end")])
        self.nodes: dict[str, dict[str, str]] = {}
        self.settings: dict[str, str] = {}
        self.edges: list[tuple[str, Mark, str]] = []

    def take(self, *kinds: str) -> str:
        kind, text = self.tokens[0]
        if kind not in kinds:
            raise InputError(f"The dagitty model has {text[:40]} where a name should be.")
        self.tokens.popleft()
        return re.sub(r'\\(["\\])', r"\1", text[1:-1]) if kind == "quoted" else text

    def skip(self, symbol: str) -> bool:
        return self.tokens[0] == ("symbol", symbol) and bool(self.tokens.popleft())

    def operand(self, depth: int) -> list[str]:
        """A node, or the nodes of a group in braces, whose statements are read on the way."""
        if depth > MOST_NESTING:
            raise InputError(f"The dagitty model nests braces more than {MOST_NESTING} deep.")
        if self.skip("{"):
            members = []
            while not self.skip("}"):
                members += self.statement(depth + 1)
            return list(dict.fromkeys(members))
        name = self.take("word", "quoted")
        if self.skip("="):  # A setting of the whole graph, such as its bounding box.
            self.settings[name] = self.take("word", "quoted")
            return []
        self.nodes.setdefault(name, {})
        return [name]

    def statement(self, depth: int) -> list[str]:
        members = left = self.operand(depth)
        alone = True
        while self.tokens[0][0] == "sign":
            sign, right, alone = self.take("sign"), self.operand(depth), False
            if len(self.edges) + len(left) * len(right) > MOST_EDGES:
                raise InputError(f"The dagitty model has more than {MOST_EDGES:,} edges.")
            self.edges += [edge_from_sign(a, sign, b) for a, b in product(left, right)]
            members, left = members + right, right
        if self.skip("["):
            while not self.skip("]"):
                key = self.take("word", "quoted")
                value = self.take("word", "quoted") if self.skip("=") else ""
                for name in members if alone else ():
                    self.nodes[name][key] = value
        return members
