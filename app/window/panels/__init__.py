"""The panels around the canvas. Each reads `Results` when refreshed, and edits the `Session`."""
