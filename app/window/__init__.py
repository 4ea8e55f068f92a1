"""The window. It subscribes to a session, and decides nothing itself."""
