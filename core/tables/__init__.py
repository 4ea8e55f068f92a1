"""Tables: the type, and how files become one. Only the readers import pandas."""

from core.tables.table import Column, Kind, Table, Transform

__all__ = ["Column", "Kind", "Table", "Transform"]
