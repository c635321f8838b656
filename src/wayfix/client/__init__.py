"""Sending this computer's scans to a server, and keeping them until it has them."""
