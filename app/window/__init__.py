"""The window, and the PDF writer: the only code that knows Qt."""
