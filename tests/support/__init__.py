"""Real servers and databases for tests that see wayfix from outside."""
