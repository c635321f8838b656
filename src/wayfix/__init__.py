"""Indoor positioning from Wi-Fi signal strengths."""
