"""Faults in what the user gave us, and remarks about it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Things worth knowing that do not stop the work. The command prints them; a program may filter.
notes = logging.getLogger("wayfix")


class InputError(ValueError):
    """The user's data or options are wrong; the message says where, and how to fix them."""


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """This thread's notes, for a user who is somewhere else."""
    remarks, thread = list[str](), threading.get_ident()

    def take(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            remarks.append(record.getMessage())
        return True

    notes.addFilter(take)
    try:
        yield remarks
    finally:
        notes.removeFilter(take)
