"""The few things that need a dialog. Each returns what was chosen, or None."""

from app.window.dialogs.dialect import choose_coding, edit_dialect
from app.window.dialogs.effect import edit_effect_options
from app.window.dialogs.general import (
    GRAPH_FILES,
    TABLE_FILES,
    decide,
    file_to_open,
    file_to_write,
    form,
    page,
    remember_folder,
)
from app.window.dialogs.study import (
    choose_pair,
    edit_knowledge,
    edit_settings,
    list_variables,
    name_variable,
)

__all__ = [
    "GRAPH_FILES",
    "TABLE_FILES",
    "choose_coding",
    "choose_pair",
    "decide",
    "edit_dialect",
    "edit_effect_options",
    "edit_knowledge",
    "edit_settings",
    "file_to_open",
    "file_to_write",
    "form",
    "list_variables",
    "name_variable",
    "page",
    "remember_folder",
]
