"""Scanning with this computer's radio, and reading what scanners print."""
