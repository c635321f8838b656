"""Faults in what the user gave us, and remarks about it."""

import logging

# Things worth knowing that do not stop the work. The command prints them; a program may filter.
notes = logging.getLogger("wayfix")


class InputError(ValueError):
    """The user's data or options are wrong; the message says where, and how to fix them."""
