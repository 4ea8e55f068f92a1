"""The study, its files and reports, and the two ways to work on it: window and command line."""
