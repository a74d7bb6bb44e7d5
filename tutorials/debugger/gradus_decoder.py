"""From bytes to tensors, graph nodes, masks and modules. gdb and lldb share this one decoder.

A variable holds garbage before its line has run, so nothing that is read here is trusted.
Read gradus_text.py next.
"""

from __future__ import annotations

import itertools
import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace

from gradus_memory import Debugger, Garbage, Object, Problem

DTYPES = ["float32", "float64", "int32"]  # in the order of the enum DType
C_TYPES = {"float32": "float", "float64": "double", "int32": "int"}
CODES = {"float32": "f", "float64": "d", "int32": "i"}
MODULE = "gradus::Module"
PANE_LIMIT = 1000  # rows, and numbers in a row


@dataclass
class Numbers:
    """An array that stays in the program's memory until a part of it is asked for."""

    debugger: Debugger
    address: int  # of the first element
    dtype: str
    shape: list[int]
    strides: list[int]

    @property
    def item_size(self) -> int:
        return struct.calcsize(CODES[self.dtype])

    def part(self, *index: int | slice) -> Numbers:
        """x[index], as in Python."""
        if len(index) > len(self.shape):
            raise Problem(f"{len(index)} positions are too many for the shape {self.shape}")
        offset, shape, strides = 0, [], []
        for at, size, stride in zip(index, self.shape, self.strides):  # noqa: B905
            if isinstance(at, slice):
                kept = range(size)[at]
                offset += kept.start * stride
                shape.append(len(kept))
                strides.append(kept.step * stride)
            elif -size <= at < size:
                offset += at % size * stride
            else:
                raise Problem(f"the position {at} lies outside the shape {self.shape}")
        return replace(
            self,
            address=self.address + offset * self.item_size,
            shape=shape + self.shape[len(index) :],
            strides=strides + self.strides[len(index) :],
        )

    def values(self) -> list[float]:
        """All of them, row after row."""
        count = math.prod(self.shape)
        if count == 0:
            return []
        packed = [math.prod(self.shape[axis + 1 :]) for axis in range(len(self.shape))]
        if self.strides != packed:
            return [value for i in range(self.shape[0]) for value in self.part(i).values()]
        data = self.debugger.read(self.address, count * self.item_size)
        return list(struct.unpack(f"{count}{CODES[self.dtype]}", data))

    def pane_rows(self) -> list[tuple[str, Numbers]]:
        """What a variables pane unfolds into: labelled rows, or the elements of a vector."""
        sizes = self.shape[:-1] or self.shape
        count = min(math.prod(sizes), PANE_LIMIT) if sizes and 0 not in self.shape else 0
        cut = [slice(PANE_LIMIT)] if len(self.shape) > 1 else []
        positions = [position_of(nth, sizes) for nth in range(count)]
        return [(str(position), self.part(*position, *cut)) for position in positions]

    def packed(self) -> bytes:
        return struct.pack(f"{math.prod(self.shape)}{CODES[self.dtype]}", *self.values())


def position_of(nth: int, shape: list[int]) -> list[int]:
    """The position of the nth element, counting row after row."""
    return [nth // math.prod(shape[axis + 1 :]) % size for axis, size in enumerate(shape)]


def read_shape(shape: Object) -> list[int]:
    rank = shape["rank_"].integer()
    if not 0 <= rank <= shape["sizes_"].type.size // 8:
        raise Garbage
    data = shape.debugger.read(shape["sizes_"].address, 8 * rank) if rank else b""
    return list(struct.unpack(f"{rank}q", data))


def read_array(array: Object) -> Numbers:
    storage = array["storage"].target("gradus::Storage")
    if storage is None:
        raise Problem("an array without memory")
    layout = array["layout"]
    shape, strides = read_shape(layout["shape"]), read_shape(layout["strides"])
    dtype = array["dtype"].integer()
    if len(shape) != len(strides) or dtype not in range(len(DTYPES)):
        raise Garbage
    numbers = Numbers(array.debugger, storage["bytes"].word(), DTYPES[dtype], shape, strides)
    numbers.address += layout["offset"].integer() * numbers.item_size
    return checked(numbers)


def read_matrix(matrix: Object) -> Numbers:
    """The Matrix<T> that the kernels hand to BLAS."""
    dtype = "float32" if matrix.type.argument().size == 4 else "float64"
    shape = [matrix["rows"].integer(), matrix["columns"].integer()]
    strides = [matrix["row_stride"].integer(), matrix["column_stride"].integer()]
    return checked(Numbers(matrix.debugger, matrix["data"].word(), dtype, shape, strides))


def checked(numbers: Numbers) -> Numbers:
    if any(not 0 <= number < 2**48 for number in numbers.shape + numbers.strides):
        raise Garbage
    if 0 not in numbers.shape:
        numbers.part(*[-1] * len(numbers.shape)).values()  # the last element must exist
    return numbers


@dataclass
class Line:
    file: str
    number: int


class Node:
    def __init__(self, node: Object) -> None:
        self.object = node
        origin = node["origin"]
        self.op = origin["op"].string()
        layer = origin["layer"].target(origin["op"].type)
        self.layer = layer.string() if layer else ""
        self.name = node["name"].string()

    def shape(self) -> list[int]:
        return read_shape(self.object["shape"])

    def lines(self) -> list[Line]:
        """The line that called the op, and then the user's own, if that is another."""
        lines = []
        for which in ["latest", "yours"]:
            place = self.object["origin"]["calls"][which]
            line = Line(place["file"].c_string(), place["line"].integer())
            if line.file and line not in lines:
                lines.append(line)
        return lines

    def inputs(self) -> list[Node | None]:
        """None stands for an input that needs no gradient."""
        return [node_at(edge["source"]) for edge in self.object["inputs"].elements()]


def node_at(pointer: Object) -> Node | None:
    node = pointer.target("gradus::Node")
    return Node(node) if node else None


class Tensor:
    def __init__(self, tensor: Object) -> None:
        handle = tensor["state_"]
        state = handle.target("gradus::Tensor::State")
        if state is None:
            raise Problem("undefined: nothing was assigned to it, or it was moved from")
        # make_shared puts the count of owners just before the object, and free() overwrites it.
        counts = handle.word(1)
        if not 0 < state.address - counts <= 32:
            raise Garbage
        if max(struct.unpack("2I", tensor.debugger.read(counts + 8, 8))) >= 2**24:
            raise Garbage
        self.array = state["array"]
        self.numbers = read_array(self.array)
        self.node = node_at(state["node"])
        self.name = state["name"].string()
        self.op = state["op"].string()

    def grad(self) -> Tensor | None:
        return tensor_or_none(self.node.object["grad"]) if self.node else None


def tensor_or_none(tensor: Object) -> Tensor | None:
    return Tensor(tensor) if tensor.word() else None


class Mask:
    def __init__(self, mask: Object) -> None:
        self.causal = read_shape(mask["causal_"])  # [queries, keys], or empty
        allowed = tensor_or_none(mask["allowed_"])
        self.allowed = allowed.numbers if allowed else None
        if len(self.causal) not in (0, 2):
            raise Garbage
        shapes = [self.allowed.shape if self.allowed else [], self.causal, [1, 1]]
        sizes = itertools.zip_longest(*map(reversed, shapes), fillvalue=1)
        self.shape = [0 if 0 in each else max(each) for each in sizes][::-1]

    def allows(self, position: list[int]) -> bool:
        if self.causal and position[-1] - position[-2] > self.causal[1] - self.causal[0]:
            return False
        if self.allowed is None:
            return True
        own = position[len(position) - len(self.allowed.shape) :]
        index = [at % size for at, size in zip(own, self.allowed.shape)]  # noqa: B905
        return self.allowed.part(*index).values() != [0]


def module_tensors(value: Object, path: str = "") -> Iterator[tuple[str, Tensor]]:
    """Every tensor in a module's fields and below, under its dotted name."""
    kind = value.type
    if kind.name == "gradus::Tensor":
        if tensor := tensor_or_none(value):
            yield path, tensor
    elif is_a(value, "vector") and kind.argument().derives_from(MODULE):
        for i, child in enumerate(value.elements()):
            yield from module_tensors(child, f"{path}.{i}")
    elif is_a(value, "optional") and kind.argument().derives_from(MODULE):
        child = Object(value.debugger, kind.argument(), value.address)
        if value.debugger.read(child.address + child.type.size, 1) != b"\0":  # has_value()
            yield from module_tensors(child, path)
    elif kind.derives_from(MODULE):
        for field in kind.fields():
            yield from module_tensors(value[field], f"{path}.{field}".lstrip("."))


def is_a(value: Object, template: str) -> bool:
    name = value.type.name.partition("<")[0]
    return name.startswith("std::") and name.endswith("::" + template)
