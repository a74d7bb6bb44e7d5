"""What `print` shows for each of our types. Read gradus_commands.py next."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from gradus_decoder import (
    MODULE,
    Mask,
    Node,
    Numbers,
    Tensor,
    module_tensors,
    position_of,
    read_array,
    read_matrix,
    read_shape,
)
from gradus_memory import Garbage, Object, Problem, Type

PAGE_WIDTH = 100


def ends(size: int, most: int, edge: int) -> list[int | None]:
    """Every position, or if there are more than `most` only the ends, around a None."""
    return [*range(size)] if size <= most else [*range(edge), None, *range(size - edge, size)]


def number_style(values: list[float]) -> Callable[[float], str]:
    """One style for all, so that columns line up. It is the style of autograd/inspect/print.cpp."""
    finite = [abs(value) for value in values if math.isfinite(value)]
    largest = max(finite, default=0)
    whole = all(value == int(value) for value in finite)
    scientific = largest >= (1e10 if whole else 1e6) or 0 < largest < 1e-3
    style = ".3e" if scientific else ".0f" if whole else ".4f"
    width = max((len(format(value + 0.0, style)) for value in values), default=0)
    return lambda value: format(value + 0.0, style).rjust(width)


def matrix_text(matrix: Numbers, in_full: bool) -> str:
    def read(most_columns: int) -> list[list[float | None] | None]:
        rows, columns = matrix.shape
        shown = ends(columns, columns if in_full else most_columns, 4)
        return [
            None
            if i is None
            else [j if j is None else matrix.part(i, j).values()[0] for j in shown]
            for i in ends(rows, rows if in_full else 14, 4)
        ]

    for most_columns in [32, 8]:  # all the columns, if they fit the page
        cells = read(most_columns)
        style = number_style([value for row in cells for value in row or [] if value is not None])
        lines = [
            f"[{', '.join('...' if x is None else style(x) for x in row)}]" if row else "..."
            for row in cells
        ]
        if len(lines[0]) + 2 <= PAGE_WIDTH:
            break
    return "[" + ",\n ".join(lines) + "]"


def each_matrix(shape: list[int], draw: Callable[[list[int]], str], most: int = 4) -> str:
    """Draws the matrices that the last two axes form, each under its position."""
    sizes = shape[:-2]
    parts = []
    for nth in ends(math.prod(sizes), most, 1):
        if nth is None:
            parts.append(f"... {math.prod(sizes) - 2} more")
            continue
        position = position_of(nth, sizes)
        parts.append((f"at {position}:\n" if math.prod(sizes) > 1 else "") + draw(position))
    return "\n".join(parts)


def values_text(x: Numbers, in_full: bool = False) -> str:
    if 0 in x.shape:
        return "[]"
    if len(x.shape) < 2:
        as_matrix = replace(x, shape=[1, 1, *x.shape][-2:], strides=[0, 0, *x.strides][-2:])
        brackets = 2 - len(x.shape)
        return matrix_text(as_matrix, in_full)[brackets:-brackets]
    most = math.prod(x.shape) if in_full else 4
    return each_matrix(x.shape, lambda at: matrix_text(x.part(*at), in_full), most)


def with_values(heading: str, x: Numbers, in_full: bool = False) -> str:
    values = values_text(x, in_full)
    if "\n" in values or len(heading) + len(values) > PAGE_WIDTH - 10:
        return f"{heading}\n{values}"
    return f"{heading}: {values}"


def kind_text(x: Numbers) -> str:
    return f"{x.dtype} {x.shape}"


def origin_text(node: Node) -> str:
    """Such as: matmul in encoder.layers.0.self_attention (attention.cpp:11)."""
    text = node.op + (f" in {node.layer}" if node.layer else "")
    return text + "".join(f" ({Path(at.file).name}:{at.number})" for at in node.lines()[:1])


def tensor_heading(tensor: Tensor) -> str:
    text = kind_text(tensor.numbers) + (f' "{tensor.name}"' if tensor.name else "")
    if tensor.node and tensor.node.op == "leaf":
        text += ", a leaf"
    elif tensor.node or tensor.op:
        text += f" from {origin_text(tensor.node) if tensor.node else tensor.op}"
    if tensor.grad():
        return text + ", with a gradient"
    return text + (" that needs a gradient" if text.endswith(", a leaf") else "")


def mask_text(mask: Mask, brief: bool) -> str:
    if not mask.causal and not mask.allowed:
        return "mask: every query may attend to every key"
    heading = f"{'causal ' if mask.causal else ''}mask {mask.shape}"
    if brief:
        return heading

    def grid(at: list[int]) -> str:
        def row(i: int) -> str:
            keys = ends(mask.shape[-1], 48, 16)
            return " ".join("…" if j is None else ".#"[mask.allows([*at, i, j])] for j in keys)

        return "\n".join("…" if i is None else row(i) for i in ends(mask.shape[-2], 24, 8))

    legend = "a row's query may attend to the keys marked #"
    return f"{heading}: {legend}\n{each_matrix(mask.shape, grid, most=8)}"


def module_text(module: Object, brief: bool) -> str:
    name = module.type.name.removeprefix("gradus::")
    lines, sizes = [], {}
    for path, tensor in module_tensors(module):
        address = tensor.numbers.address
        note = " (tied)" if address in sizes else "" if tensor.node else " (not trained)"
        lines.append(f"  {path} {tensor.numbers.shape}{note}")
        sizes[address] = math.prod(tensor.numbers.shape) if tensor.node else 0
    mode = "training" if module["training"].integer() else "evaluation"
    heading = f"{name} with {sum(sizes.values())} parameters, in {mode} mode"
    shown = ["  ..." if i is None else lines[i] for i in ends(len(lines), 60, 20)]
    return heading if brief else "\n".join([heading, *shown])


def is_ours(kind: Type) -> bool:
    others = ["gradus::Shape", "gradus::Mask", "gradus::Operand"]
    return holds_numbers(kind) or kind.name in others or kind.derives_from(MODULE)


def holds_numbers(kind: Type) -> bool:
    name = kind.name
    return name in ["gradus::Tensor", "gradus::Array"] or name.startswith(
        "gradus::kernels::Matrix<"
    )


def read_numbers(value: Object) -> Numbers:
    if value.type.name == "gradus::Tensor":
        return Tensor(value).numbers
    return read_array(value) if value.type.name == "gradus::Array" else read_matrix(value)


def describe(value: Object, brief: bool = False) -> str:
    """`brief` gives one line, for backtraces and variables panes."""
    name = value.type.name
    try:
        if value.debugger.is_unborn(value.address):
            raise Garbage
        if name == "gradus::Shape":
            return str(read_shape(value))
        if name == "gradus::Mask":
            return mask_text(Mask(value), brief)
        if name == "gradus::Operand":
            tensor = value["tensor"].target("gradus::Tensor")
            number = Numbers(value.debugger, value["number"].address, "float64", [], [])
            return describe(tensor, brief) if tensor else f"{number.values()[0]:g}"
        if not holds_numbers(value.type):
            return module_text(value, brief)
        x = read_numbers(value)
        if brief:
            return kind_text(x) if x.shape else with_values(kind_text(x), x)
        is_tensor = name == "gradus::Tensor"
        return with_values(tensor_heading(Tensor(value)) if is_tensor else kind_text(x), x)
    except Problem as problem:
        return f"<{problem}>"
