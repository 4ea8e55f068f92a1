"""Graph files. A format is a module with `recognises`, `read` and `write`, listed in `registry`."""

from core.formats.document import Document
from core.formats.matrix import Coding
from core.formats.registry import is_graph_file, read_graph, write_graph

__all__ = ["Coding", "Document", "is_graph_file", "read_graph", "write_graph"]
