"""Judging models and surveys: scores, replays, diagnostics, bounds and maps."""
