"""The model: fitting, locating, adapting, and its file."""
