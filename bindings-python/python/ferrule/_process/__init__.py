"""The process as a whole: the switch, the launcher, signals and the exit status."""
