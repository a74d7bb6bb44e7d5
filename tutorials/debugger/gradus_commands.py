"""The commands that Gradus adds to gdb and lldb, and the functions that `step` passes over."""

from __future__ import annotations

import linecache
import math
import os
import re
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from gradus_decoder import Node, Numbers, Tensor, node_at, position_of, read_array, tensor_or_none
from gradus_memory import Debugger, Garbage, Object, Problem, printable
from gradus_pictures import graph_lines, heat_map
from gradus_text import holds_numbers, kind_text, read_numbers, with_values

# Regular expressions for the names of functions, in the syntax that Python, gdb and lldb share.
PLUMBING = "|".join(
    [
        r"^([^<(]* )?(std|fmt|xsimd|tbb|__gnu_cxx|lesson)::",
        r"^__|^operator (new|delete)|^TLS ",
        r"::~|::operator=($|[(])",
        r"gradus::(CallSite|CallSiteIfYours|Input|Nested|NoGrad|Operand|Origin|Scope)::",
        r"gradus::(Array|Layout|Shape|Storage)::",
        r"gradus::(Temporarily<|Mask::(Mask|all|is_causal|allowed|check_fits)($|[(]))",
        r"gradus::Tensor::(Tensor|array|at|defined|dtype|item|needs_grad|node|numel|rank|shape)",
        r"gradus::Tensor::(size|state|strides|values|ids|is|name|write)",
        r"gradus::([(]anonymous namespace[)]::)?check_",
        r"gradus::(advance|broadcast|join|observe|observers|record|record_joint)($|[(])",
        r"gradus::(threads_for|worth_blocking)($|[(])",
        r"gradus::kernels::(Matrices|Matrix|Walk)<[^(]*>::",
        r"gradus::kernels::(choose|load|load_or_repeat|store|[a-z]+_lanes|prepare_map)<",
        r"gradus::kernels::[(]anonymous namespace[)]::(enter_blas|blas_size|stored)",
        r"gradus::kernels::(borrowed|contiguous|packed|count_rows|for_blas|wider)($|[(])",
    ]
)


def is_plumbing(function: str) -> bool:
    return re.search(PLUMBING, function) is not None


def frame_to_blame(stack: list[str]) -> int | None:
    """In the stack of an error that nobody caught, the op or layer that raised it."""
    if "gradus::fail" not in stack:
        return None
    above = range(stack.index("gradus::fail") + 1, len(stack))
    helper = re.compile(r"fail_|^operator\(\)")  # the second is how gdb names a lambda
    return next(
        (i for i in above if not is_plumbing(stack[i]) and not helper.search(stack[i])), None
    )


def parse_index(text: str) -> list[int | slice]:
    def one(item: str) -> int | slice:
        if ":" not in item:
            return int(item)
        return slice(*[int(end) if end.strip() else None for end in item.split(":", 1)])

    try:
        return [one(item) for item in text.split(",")]
    except ValueError:
        raise Problem(f"[{text}] is no position: write it like [0, -1, :, 2:6]") from None


def first_non_finite(x: Numbers) -> str:
    values = x.values()
    if not math.isfinite(sum(values)):
        for is_bad in [math.isnan, math.isinf]:
            for nth, value in enumerate(values):
                if is_bad(value):
                    return f"{value} at {position_of(nth, x.shape)}"
    return ""


def forward_lines(node: Node) -> str:
    def quote(file: str, number: int) -> str:
        source = printable(linecache.getline(file, number).partition("  //")[0].strip())
        return f"\n  forward {Path(file).name}:{number}  {source}"

    return "".join(quote(line.file, line.number) for line in node.lines())


def indented(text: str) -> str:
    return "  " + text.replace("\n", "\n    ")


class Commands:
    """The docstring of each command is its help."""

    def __init__(self, debugger: Debugger) -> None:
        self.debugger = debugger
        self.hooked = False  # are the stepper's unlisted breakpoints set?
        self.stop_at_next = False
        self.stopped_at = 0  # the address of the node whose outgoing gradients are to be shown
        self.unmatched: dict[str, set[str]] = {}  # for each pattern, the ops that it has let pass
        self.all: dict[str, Callable[[str], None]] = {
            "values": self.values,
            "grad": self.grad,
            "heatmap": self.heatmap,
            "graph": self.graph,
            "break-backward": self.break_backward,
            "step-backward": self.step_backward,
            "step-rule": self.step_rule,
            "break-nan": self.break_nan,
            "gradus": self.help,
        }

    def help(self, _: str) -> None:
        """gradus                 this list"""
        self.debugger.say("print X                a tensor, mask, shape or module")
        for command in self.all.values():
            self.debugger.say(command.__doc__ or "")

    def find(self, argument: str) -> tuple[Object, list[int | slice]]:
        """Reads "x" or "x[0, 2:6]". In "layers[0]", the brackets belong to C++."""
        if not argument:
            raise Problem("name a tensor; `gradus` lists the commands")
        value, index = None, []
        if sliced := re.fullmatch(r"(.+)\[([^][]*)\]", argument):
            value = self.debugger.evaluate(sliced[1])
            index = parse_index(sliced[2]) if holds_numbers(value.type) else []
        if value is None or not index:
            value = self.debugger.evaluate(argument)
        if not holds_numbers(value.type):
            raise Problem(f"{argument} is not a tensor, but {value.type.name}")
        if self.debugger.is_unborn(value.address):
            raise Garbage
        return value, index

    def find_tracked(self, argument: str) -> tuple[Tensor, Node, list[int | slice]]:
        value, index = self.find(argument)
        tensor = Tensor(value) if value.type.name == "gradus::Tensor" else None
        if tensor is None or tensor.node is None:
            raise Problem(f"{argument} has no graph: nothing that it is made of needs a gradient")
        return tensor, tensor.node, index

    def values(self, argument: str) -> None:
        """values X[0, :, 2:6]    every number of a tensor, or of a part of it"""
        value, index = self.find(argument)
        x = read_numbers(value).part(*index)
        if math.prod(x.shape) > 10_000:
            raise Problem(f"{x.shape} is more than 10,000 numbers: ask for a part, as in x[0, :8]")
        self.debugger.say(with_values(kind_text(x), x, in_full=True))

    def grad(self, argument: str) -> None:
        """grad X                 its gradient, after backward()"""
        tensor, node, index = self.find_tracked(argument)
        grad = tensor.grad()
        if grad is None and node.object["keeps_grad"].integer():
            raise Problem(f"{argument} has no gradient yet: backward() has not run")
        if grad is None:
            raise Problem(f"{argument} keeps no gradient; `break-backward {node.op}` shows it pass")
        x = grad.numbers.part(*index)
        self.debugger.say(with_values(f"gradient {kind_text(x)}", x))

    def heatmap(self, argument: str) -> None:
        """heatmap X[0, 1]        a tensor, or a part of it, as a picture"""
        value, index = self.find(argument)
        colour = os.isatty(1) and not os.environ.get("NO_COLOR")
        self.debugger.say(heat_map(read_numbers(value).part(*index), colour))

    def graph(self, argument: str) -> None:
        """graph X [DEPTH]        the ops that made a tensor"""
        deep = re.fullmatch(r"(.+)\s(\d+)", argument)
        _, node, _ = self.find_tracked(deep[1] if deep else argument)
        self.debugger.say("\n".join(graph_lines(node, min(int(deep[2]), 200) if deep else 6)))

    def break_backward(self, argument: str) -> None:
        """break-backward [NAME]  stop at the backward of an op or a layer; * stands for any text"""
        pattern = argument or "*"
        self.unmatched[pattern] = set()

        def matches() -> bool:
            node = self.current_node()
            names = [node.op, node.name, node.layer]
            if any(fnmatchcase(name, pattern) for name in names) or fnmatchcase(
                node.layer, pattern + ".*"
            ):
                self.unmatched.pop(pattern, None)
                return self.arrive(node)
            self.unmatched.get(pattern, set()).add(node.op)
            return False

        self.hook_backward()
        self.debugger.watch(["gradus::backward_step"], matches, listed=True)

    def step_backward(self, _: str) -> None:
        """step-backward          show this op's gradients going out, and stop at the next op"""
        if not self.debugger.stack():
            raise Problem("the program is not running")
        self.hook_backward()
        self.stop_at_next = True
        self.debugger.run("continue")

    def step_rule(self, _: str) -> None:
        """step-rule              go into this op's next backward rule"""

        def frames_below_engine() -> list[str]:
            stack = self.debugger.stack()
            if "gradus::backward_step" not in stack:
                raise Problem("no backward step is running: use break-backward, then continue")
            return stack[: stack.index("gradus::backward_step")]

        below = frames_below_engine()
        while below:  # leave the rule that we are in
            self.debugger.move_quietly("finish")
            below = frames_below_engine()
        while not (len(below) == 2 and "LambdaRule<" in below[1]):
            if below and "after_backward" in below[-1]:
                self.debugger.move_quietly("finish")
                raise Problem("this op has no more rules; step-backward goes on to the next op")
            on_the_way = not below or (len(below) == 1 and "LambdaRule<" in below[0])
            self.debugger.move_quietly("step" if on_the_way else "finish")
            below = frames_below_engine()
        self.debugger.run("frame")

    def hook_backward(self) -> None:
        if self.hooked:
            return
        self.hooked = True
        self.debugger.watch(
            ["gradus::backward_step"],
            lambda: self.stop_at_next and self.arrive(self.current_node()),
            listed=False,
        )
        self.debugger.watch(["after_backward"], self.leave, listed=False)

    def current_node(self) -> Node:
        node = node_at(self.debugger.evaluate("node"))
        if node is None:
            raise Garbage
        return node

    def arrive(self, node: Node) -> bool:
        self.stop_at_next = False
        if self.stopped_at != node.object.address:  # several breakpoints may match one node
            self.stopped_at = node.object.address
            grad = Tensor(self.debugger.evaluate("grad")).numbers
            name = f' "{node.name}"' if node.name else ""
            layer = f" in {node.layer}" if node.layer else ""
            self.debugger.say(f"\nbackward of {node.op}{name}{layer}{forward_lines(node)}")
            self.debugger.say(indented(with_values(f"gradient in {grad.shape}", grad)))
        return True

    def leave(self) -> bool:
        if self.stopped_at == 0:
            return False
        self.stopped_at = 0
        sources = Node(self.debugger.evaluate("node")).inputs()
        for i, element in enumerate(self.debugger.evaluate("input_grads").elements()):
            grad, source = tensor_or_none(element), sources[i]
            if grad and source:
                heading = f"gradient out to input {i + 1} ({source.name or source.op})"
                x = grad.numbers
                self.debugger.say(indented(with_values(f"{heading} {x.shape}", x)))
        return False

    def break_nan(self, _: str) -> None:
        """break-nan              stop when an op makes a NaN, or an infinity of finite numbers"""
        self.debugger.watch(["gradus::record", "gradus::record_joint"], self.made_nan, listed=True)

    def made_nan(self) -> bool:
        finding = first_non_finite(read_array(self.debugger.evaluate("result")))
        if not finding or (not finding.startswith("nan") and self.was_handed_infinity()):
            return False
        stack = self.debugger.stack()
        self.debugger.say(f"\n{stack[1]} has made {finding}; `up` goes to it")
        if "gradus::backward_step" in stack:
            node = node_at(self.debugger.evaluate("node", stack.index("gradus::backward_step")))
            if node:
                self.debugger.say(f"  in the backward pass of {node.op}{forward_lines(node)}")
        return True

    def was_handed_infinity(self) -> bool:
        """As where() is by hide(). The names are those of the arguments of record()."""
        tensors: list[Object | None] = []
        for name in "abc":
            with suppress(Problem):
                tensors.append(self.debugger.evaluate(name)["tensor"].target("gradus::Tensor"))
        tensors = tensors or [*self.debugger.evaluate("inputs").elements()]
        return any(first_non_finite(Tensor(x).numbers) for x in tensors if x)

    def after_exit(self, by_itself: bool) -> None:
        self.stop_at_next, self.stopped_at = False, 0
        while by_itself and self.unmatched:
            pattern, ops = self.unmatched.popitem()
            ran = f"these ops ran: {', '.join(sorted(ops))}" if ops else "no backward pass ran"
            self.debugger.say(f"break-backward {pattern} never stopped; {ran}")
