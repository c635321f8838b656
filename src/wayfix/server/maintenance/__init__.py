"""Keeping each site's model current: when to build, the build, and whether to use it."""
