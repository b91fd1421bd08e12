"""The reader for an answer or a passage, whose format no file extension declares."""

from contextlib import suppress

from xentail.errors import InputError
from xentail.formats.documents.markdown import read_message
from xentail.formats.documents.model import Content
from xentail.formats.documents.plain_text import read_plain_text
from xentail.formats.documents.records import read_json


def read_string(source: str, name: str) -> Content:
    """Read `source` as JSON if it is an object or an array, and otherwise as Markdown with HTML.

    A retrieved chunk may be cut inside an element, so malformed markup is read as plain text.
    """
    readers = [read_json] if source.lstrip().startswith(("{", "[")) else []
    for reader in (*readers, read_message):
        with suppress(InputError):
            return reader(source, name)
    return read_plain_text(source, name)
