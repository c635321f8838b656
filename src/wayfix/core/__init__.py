"""What everything shares: scans, fixes, places, errors and the locator protocol."""
