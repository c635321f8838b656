"""Maps for a floor plan: expected accuracy, signal levels, coverage, and where to survey next."""
