"""Room presence on this computer."""
