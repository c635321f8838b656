"""From pieces of bytes to lines of text."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Self

from wayfix.core.errors import InputError
from wayfix.formats import limits
from wayfix.formats.files import File, read_pieces
from wayfix.formats.messages import note

# Given every code page to choose from, a detector takes one umlaut among numbers for Chinese.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_CURE = "Save it as CSV in UTF-8, xlsx, Parquet or JSON Lines."
_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\n|\r(?!\Z))")  # A last \r may have its \n in the next piece.


class Text:
    """Text that is read once, by the line or by the block. Line endings stay as they are."""

    def __init__(self, source: object, pieces: Iterable[bytes]) -> None:
        self.source, self.encoding = source, ""
        self._pieces = self._decoded(pieces)
        self._buffer, self._at = "", 0

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        if line := self.read_block(0):
            return line
        raise StopIteration

    def read_block(self, n_characters: int) -> str:
        """That many characters and the rest of their line; nothing at the end."""
        skipped = n_characters
        while not (end := _LINE.match(self._buffer, self._at + skipped)):
            n_unended = len(self._buffer) - self._at - n_characters
            limits.check(self.source, n_unended, limits.MAX_LINE_CHARACTERS, "characters in a line")
            skipped = n_characters + max(n_unended - 1, 0)  # Only a last \r needs a second look.
            if not self._fill():
                break
        start, self._at = self._at, end.end() if end else len(self._buffer)
        return self._buffer[start : self._at]

    def peek(self, n_characters: int) -> str:
        while len(self._buffer) - self._at < n_characters and self._fill():
            pass
        return self._buffer[self._at : self._at + n_characters]

    def unread(self, text: str) -> None:
        self._buffer, self._at = text + self._buffer[self._at :], 0

    def read_all(self) -> str:
        pieces = limits.capped(self.source, self._pieces, limits.MAX_UNPACKED_BYTES, "characters")
        text, self._buffer = "".join([self._buffer[self._at :], *pieces]), ""
        return text

    def _fill(self) -> bool:
        piece = next(self._pieces, None)
        if piece is not None:
            self._buffer, self._at = self._buffer[self._at :] + piece, 0
        return piece is not None

    def _decoded(self, pieces: Iterable[bytes]) -> Iterator[str]:
        """The first piece tells the encoding or, if that is plain ASCII, the first that is not."""
        import chardet

        decoder = codecs.getincrementaldecoder("ascii")()
        for piece in pieces:
            if not self.encoding or (self.encoding == "ascii" and not piece.isascii()):
                found = chardet.detect(piece, include_encodings=ENCODINGS, max_bytes=len(piece) + 1)
                self.encoding = (found["encoding"] or "").lower()
                if not self.encoding:
                    raise InputError(
                        f"{self.source} is not a table in a format that wayfix reads. {_CURE}"
                    )
                decoder = codecs.getincrementaldecoder(self.encoding)()
            yield decoder.decode(piece)
        decoder.decode(b"", final=True)


@contextmanager
def open_text(source: object, pieces: Iterable[bytes]) -> Iterator[Text]:
    text = Text(source, pieces)
    try:
        yield text
    except UnicodeError as error:
        raise InputError(f"{source} is not text in one known encoding. {_CURE}") from error
    if text.encoding.endswith("1252"):
        note(source, "read as Windows-1252. If labels look wrong, save it as UTF-8.")


def read_lines(file: File) -> list[str]:
    """The lines of a small text file, without their endings."""
    with open_text(file, read_pieces(file)) as text:
        return [line.strip() for line in text]
