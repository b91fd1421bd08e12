"""A workaround that makes Apertium's HMM tagger stateless, by extending its binary model.

A word's possible tags are its ambiguity class. For a class that it was not trained on, the tagger
falls back to the smallest trained superset. Because of an upstream bug, that superset is then used
for every unknown word in all later sentences. One Italian sentence in four triggers the bug, too
many to restart for. So each new class is added to a copy of the model, with the emission
probabilities of its fallback class.
"""

from functools import cache
from io import BytesIO

_DOUBLE_BYTES = 8


class TaggerModel:
    """An editable HMM tagger model.

    Args:
        data: The contents of a `.prob` file.

    Raises:
        ValueError: If `data` is not an HMM model.
    """

    def __init__(self, data: bytes) -> None:
        self._stream = BytesIO(data)
        try:
            self._parse_model(data)
        except (IndexError, OverflowError) as error:
            raise ValueError("not the model of an HMM tagger") from error

    def add_class(self, names: set[str]) -> bool:
        """Add the ambiguity class of tags `names` if it has a fallback. Return whether added."""
        tags = {index for index, name in enumerate(self._tags) if name in names}
        if sorted(tags) in self._classes:
            return False
        supersets = [
            (len(trained_class), index)
            for index, trained_class in enumerate(self._trained_classes)
            if len(trained_class) < self._open_class_size and tags.issubset(trained_class)
        ]
        if not supersets:
            return False
        fallback_index = min(supersets)[1]
        self._emissions += [
            (tag, len(self._classes), probability)
            for tag, index, probability in self._emissions
            if index == fallback_index and tag in tags
        ]
        self._classes.append(sorted(tags))
        return True

    def to_bytes(self) -> bytes:
        """Serialize the model in the `.prob` format."""
        return b"".join(
            [
                self._header,
                _encode_integers(len(self._classes)),
                *(_encode_integers(len(tags), *tags) for tags in self._classes),
                _encode_integers(self._state_count, len(self._classes)),
                self._transitions,
                _encode_integers(len(self._emissions)),
                *(_encode_integers(tag, index) + value for tag, index, value in self._emissions),
                self._trailer,
            ]
        )

    def _parse_model(self, data: bytes) -> None:
        read_integer, read_integers, read_string, read_range = (
            self._read_integer,
            self._read_integers,
            self._read_string,
            self._read_range,
        )
        self._open_class_size = len(read_integers())
        _forbidden = [(read_integer(), read_integer()) for _ in read_range()]
        self._tags = [read_string() for _ in read_range()]
        _indices = [(read_string(), read_integer()) for _ in read_range()]
        _enforced = [(read_integer(), read_integers()) for _ in read_range()]
        _preferred = [read_string() for _ in read_range()]
        _constants = [(read_string(), read_integer()) for _ in read_range()]
        self._header = data[: self._stream.tell()]
        self._trained_classes = [read_integers() for _ in read_range()]
        self._classes = list(self._trained_classes)
        self._state_count = read_integer()
        if read_integer() != len(self._classes):
            raise ValueError("not the model of an HMM tagger")
        self._transitions = self._stream.read(self._state_count**2 * _DOUBLE_BYTES)
        self._emissions = [
            (read_integer(), read_integer(), self._stream.read(_DOUBLE_BYTES)) for _ in read_range()
        ]
        self._trailer = self._stream.read()

    def _read_integer(self) -> int:
        """Read a variable-length integer, whose top two bits count its additional bytes."""
        first_byte = self._stream.read(1)[0]
        return int.from_bytes(bytes([first_byte & 63]) + self._stream.read(first_byte >> 6))

    def _read_range(self) -> range:
        return range(self._read_integer())

    def _read_integers(self) -> list[int]:
        return [self._read_integer() for _ in self._read_range()]

    def _read_string(self) -> str:
        return "".join(map(chr, self._read_integers()))


@cache
def _encode_integers(*values: int) -> bytes:
    encoded = b""
    for value in values:
        extra_byte_count = (value.bit_length() + 1) // 8
        encoded += (value | extra_byte_count << (6 + 8 * extra_byte_count)).to_bytes(
            extra_byte_count + 1
        )
    return encoded
