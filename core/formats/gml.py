"""The Graph Modelling Language, in which DoWhy's examples are written. It is only read."""

import re

from core.errors import InputError
from core.formats.document import Document
from core.formats.network import from_network


def recognises(text: str) -> bool:
    return bool(re.match(r"(\s*(Creator|Version|#).*\n)*\s*graph\s*\[", text[:2000]))


def read(text: str) -> Document:
    import networkx as nx

    try:
        network = nx.parse_gml(text, label=None)
    except (nx.NetworkXError, AttributeError, IndexError, TypeError, RecursionError) as error:
        raise InputError(f"The file is not valid GML: {error}") from error
    return from_network(network)
