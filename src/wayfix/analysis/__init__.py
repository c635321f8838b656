"""Scoring models: metrics, cross-validation and replays."""
