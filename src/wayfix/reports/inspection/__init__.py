"""The report of `inspect`: findings first, then maps, then statistics."""
