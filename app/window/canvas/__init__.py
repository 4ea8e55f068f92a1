"""The one canvas. Workspaces describe a `Picture`, and the view draws it."""
