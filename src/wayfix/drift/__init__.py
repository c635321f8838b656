"""Evidence that the radio world has changed, the rules that act on it, and what is remembered."""
