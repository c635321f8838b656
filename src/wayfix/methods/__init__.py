"""Locators other than the default engine."""
