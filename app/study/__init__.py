"""The study: all that an analysis consists of, and how it is opened, saved and recovered."""

from app.study.model import Layout, Origin, Settings, Start, Study, Workspace

__all__ = ["Layout", "Origin", "Settings", "Start", "Study", "Workspace"]
