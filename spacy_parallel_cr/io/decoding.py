"""Bytes into text. A byte-order mark says the encoding, or else the user does, or it is UTF-8."""

import codecs
import io
from collections.abc import Iterator
from typing import IO, Any, BinaryIO, cast

import webencodings

from ..errors import InputError

ADVICE = "Name its encoding, as in --encoding windows-1252, or save it as UTF-8."
_CHUNK_SIZE = 1 << 16


class ChunkReader(io.RawIOBase):
    """Chunks of bytes as a file."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._chunk = filter(None, chunks), io.BytesIO()
        self._fault: InputError | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (size := self._chunk.readinto(buffer)):
            # Asked again, a generator that has failed would seem to have ended.
            if self._fault:
                raise self._fault
            try:
                self._chunk = io.BytesIO(next(self._chunks, b""))
            except InputError as error:
                self._fault = error
                raise
            return self._chunk.readinto(buffer)
        return size


def find_encoding(name: str | None) -> webencodings.Encoding:
    """By any of its names in Python."""
    try:
        # This also refuses codecs such as "zip", which are not for text.
        "".encode(name or "utf-8")
        codec = codecs.lookup(name or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding {name}: unknown. Give one such as windows-1252, latin-1 or utf-16-le."
        ) from None
    return webencodings.Encoding(codec.name, codec)


def transcode(file: IO[bytes], encoding: str | None, name: object) -> BinaryIO:
    """In UTF-8. A byte that is no UTF-8 is left to `decode`, so that it costs only its record."""
    return io.BufferedReader(ChunkReader(_transcode(file, encoding, name)), _CHUNK_SIZE)


def _transcode(file: Any, encoding: str | None, name: object) -> Iterator[bytes]:
    errors = "strict" if encoding else "surrogateescape"
    decoder = webencodings.IncrementalDecoder(find_encoding(encoding), errors)
    line, chunk = 1, b"not yet read"
    while chunk:
        chunk = file.read1(_CHUNK_SIZE)
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            start, data = getattr(error, "start", 0), getattr(error, "object", b"")
            text = cast(str, decoder.encoding.codec_info.decode(data[:start], "replace")[0])
            yield text.encode()
            line += text.count("\n")
            raise InputError(
                f"{name}, line {line}: not {decoder.encoding.name} text. Name its encoding with "
                "--encoding. The rest of the file was not read."
            ) from None
        line += text.count("\n")
        yield text.encode("utf-8", "surrogatepass")


def decode(data: bytes, place: object, codec: str = "utf-8-sig") -> str:
    """What `transcode` gave. Files that were joined have a byte-order mark on later lines too."""
    try:
        text = data.decode(codec)
    except UnicodeDecodeError as error:
        raise InputError(f"{place}: not UTF-8 at byte {error.start}. {ADVICE}") from None
    # UTF-16 without a byte-order mark is often valid UTF-8.
    if "\0" in text:
        raise InputError(
            f"{place}: not UTF-8 text: it has NUL bytes. If it is UTF-16, give --encoding "
            "utf-16-le."
        )
    return text


def decode_head(head: bytes, encoding: str | None) -> str:
    """A file's start, to tell its format by."""
    try:
        text = webencodings.decode(head, find_encoding(encoding))[0]
    except UnicodeError:
        return ""
    # XML may be UTF-16 with no mark, and the other readers name the encoding.
    return text.replace("\0", "")
