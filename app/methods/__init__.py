"""What each workspace makes of a study. The window and the command line both call these."""
