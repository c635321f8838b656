"""The default locator: two networks trained on synthetic scans, and a likelihood."""
