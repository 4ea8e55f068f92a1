"""An open study: its history, what is computed from it, and what is asked next. No Qt."""
