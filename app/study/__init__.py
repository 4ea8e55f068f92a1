"""The study: all that an analysis consists of, and how it is opened, saved and recovered."""

from app.study.model import Study
from app.study.parts import Analysis, Derived, Layout, Origin, Settings, Start, Workspace

__all__ = ["Analysis", "Derived", "Layout", "Origin", "Settings", "Start", "Study", "Workspace"]
