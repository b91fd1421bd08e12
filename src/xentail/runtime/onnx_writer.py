"""Writes an ONNX graph one operator at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import helper, numpy_helper

OPSET_VERSION = 20
_MAX_INLINE_BYTES = 1024
_ALIGNMENT_BYTES = 64


class OnnxWriter:
    """Builds a graph whose values are referred to by name.

    Calling the writer adds an operator and returns the name of its output. Inputs that are not
    strings become constants. Large constants are written to `weights_file` at once, so a model
    is never wholly in memory.
    """

    def __init__(self, weights_file: BinaryIO) -> None:
        self._weights_file = weights_file
        self._graph = onnx.GraphProto(name="xentail")

    def add_input(self, name: str, dtype: type, *shape: int | str) -> str:
        """Declare a graph input and return `name`. A string in `shape` is a dynamic axis."""
        self._graph.input.append(helper.make_tensor_value_info(name, _convert_dtype(dtype), shape))
        return name

    def add_output(self, name: str, value: str) -> None:
        """Declare the float `value` as the graph output `name`."""
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add an `operator` node, and return the name of its output."""
        names = [value if isinstance(value, str) else self._add_constant(value) for value in inputs]
        output = f"{operator}{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def save_graph(self, path: Path) -> None:
        """Write the graph, without its large constants, to `path`."""
        opsets = [helper.make_opsetid("", OPSET_VERSION)]
        model = helper.make_model_gen_version(self._graph, opset_imports=opsets)
        path.write_bytes(model.SerializeToString())

    def _add_constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"constant{len(self._graph.initializer)}"
        if array.nbytes <= _MAX_INLINE_BYTES:
            self._graph.initializer.append(numpy_helper.from_array(array, name))
            return name
        self._weights_file.write(bytes(-self._weights_file.tell() % _ALIGNMENT_BYTES))
        tensor = self._graph.initializer.add(
            name=name,
            dims=array.shape,
            data_type=_convert_dtype(array.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
        )
        external_data = {
            "location": Path(self._weights_file.name).name,
            "offset": self._weights_file.tell(),
            "length": array.nbytes,
        }
        for key, entry in external_data.items():
            tensor.external_data.add(key=key, value=str(entry))
        self._weights_file.write(array.tobytes())
        return name


@contextmanager
def open_graph_writer(path: Path) -> Iterator[OnnxWriter]:
    """Yield a writer whose graph is saved at `path`, with its weights file beside it."""
    with path.with_suffix(".weights").open("wb") as weights_file:
        writer = OnnxWriter(weights_file)
        yield writer
        writer.save_graph(path)


def _convert_dtype(dtype: Any) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
