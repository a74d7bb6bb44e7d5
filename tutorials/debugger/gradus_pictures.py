"""The heat map and the graph, as the debugger draws them."""

from __future__ import annotations

import math
from collections.abc import Iterator

from gradus_decoder import Node, Numbers
from gradus_memory import Problem
from gradus_text import each_matrix, origin_text

MOST_ROWS, MOST_COLUMNS = 48, 46


def heat_cell(value: float, scale: float, colour: bool) -> str:
    """Two characters: orange above 0 and blue below, or else a shade and a minus sign."""
    if not math.isfinite(value):
        return "??" if math.isnan(value) else "+∞" if value > 0 else "-∞"
    strength = abs(value) / scale
    if colour:
        ramp = (
            [235, 58, 94, 130, 166, 208, 214, 222]
            if value > 0
            else [235, 17, 18, 25, 26, 33, 39, 117]
        )
        return f"\x1b[48;5;{ramp[round(7 * strength)]}m  \x1b[0m"
    shade = "·░▒▓█"[round(4 * strength)]
    return ("-" if value < 0 and shade != "·" else shade) + shade


def heat_map(x: Numbers, colour: bool) -> str:
    if not x.shape or 0 in x.shape:
        raise Problem(f"there is nothing to draw in the shape {x.shape}")
    if len(x.shape) == 1:
        x = Numbers(x.debugger, x.address, x.dtype, [1, *x.shape], [0, *x.strides])

    def draw(at: list[int]) -> str:
        corner = x.part(*at, slice(MOST_ROWS), slice(MOST_COLUMNS))
        rows = [corner.part(i).values() for i in range(corner.shape[0])]
        finite = [value for row in rows for value in row if math.isfinite(value)]
        low, high = min([0, *finite]), max([0, *finite])
        scale = max(high, -low) or 1

        def cells(values: list[float]) -> str:
            return "".join(heat_cell(value, scale, colour) for value in values)

        columns = corner.shape[1]
        step = 1 if columns <= 10 else 2
        lines = ["    " + "".join(str(j).ljust(2 * step) for j in range(0, columns, step)).rstrip()]
        lines += [f"{i:>3} {cells(row)}" for i, row in enumerate(rows)]
        lines.append(
            f"    {low:.3g} {cells([low + (high - low) * i / 7 for i in range(8)])} {high:.3g}"
        )
        if corner.shape != x.shape[-2:]:
            lines.append(f"    only the first {corner.shape}; for more, slice it: x[0, 48:96, :]")
        return "\n".join(lines)

    return each_matrix(x.shape, draw, most=8)


def graph_lines(root: Node, depth: int) -> Iterator[str]:
    """A tree of what the root was made from. A node that is reached twice unfolds once."""
    unfolded = set()

    def visit(node: Node, branch: str, indent: str, left: int) -> Iterator[str]:
        inputs = [source for source in node.inputs() if source]
        name = f'"{node.name}" ' if node.name else ""
        line = f"{branch}{name}{node.shape()} {origin_text(node)}"
        if node.object["released"].integer():
            yield line + ", whose inputs backward() has freed"
        elif inputs and node.object.address in unfolded:
            yield line + ", as above"
        elif inputs and left == 0:
            yield line + " ..."
        else:
            unfolded.add(node.object.address)
            yield line
            for source in inputs:
                first, later = ("└ ", "  ") if source is inputs[-1] else ("├ ", "│ ")
                yield from visit(source, indent + first, indent + later, left - 1)

    return visit(root, "", "", depth)
