"""Filters over time: from one device's single fixes to a steady track."""
