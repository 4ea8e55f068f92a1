"""Every sentence about a result. The window, the command line and the report all say these."""
