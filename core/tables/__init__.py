"""Tables: the type, and how files become one. Only the readers import pandas."""

from core.tables.table import Column, Kind, LeftOut, Limit, Table, Transform

__all__ = ["Column", "Kind", "LeftOut", "Limit", "Table", "Transform"]
