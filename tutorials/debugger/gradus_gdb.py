"""Loads the kit into gdb: `source tutorials/debugger/gradus_gdb.py`."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import gdb

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent))

from gradus_commands import PLUMBING, Commands, frame_to_blame  # noqa: E402
from gradus_decoder import C_TYPES, MODULE, Tensor  # noqa: E402
from gradus_memory import Garbage, Object, Problem, Type  # noqa: E402
from gradus_text import describe, holds_numbers, is_ours, read_numbers  # noqa: E402

# What `finish` returns is gdb's own copy, which has no address. We give it this one.
COPY_ADDRESS = 2**62
REFERENCES = (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)


class GdbType:
    def __init__(self, kind: gdb.Type) -> None:
        self.kind = kind.strip_typedefs().unqualified()
        self.name = self.kind.name or str(self.kind)
        self.size = self.kind.sizeof
        self.members = self.kind.fields() if self.kind.code == gdb.TYPE_CODE_STRUCT else []
        self.known_fields: dict[str, tuple[int, Type]] | None = None

    def fields(self) -> dict[str, tuple[int, Type]]:
        if self.known_fields is None:
            self.known_fields = {}
            for field in self.members:
                if getattr(field, "bitpos", None) is None:  # static
                    continue
                kind = GdbType(field.type)
                inner = kind.fields() if field.is_base_class else {field.name: (0, kind)}
                for name, (offset, inner_kind) in inner.items():
                    self.known_fields[name] = (field.bitpos // 8 + offset, inner_kind)
        return self.known_fields

    def derives_from(self, base: str) -> bool:
        bases = [GdbType(field.type) for field in self.members if field.is_base_class]
        return self.name == base or any(kind.derives_from(base) for kind in bases)

    def argument(self) -> Type:
        return GdbType(self.kind.template_argument(0))


@cache
def find_type(name: str) -> Type:
    try:
        return GdbType(gdb.lookup_type(name))
    except gdb.error:
        raise Problem(f"the program has no debug information for {name}") from None


def as_gdb_value(value: Object) -> gdb.Value:
    assert isinstance(value.type, GdbType)
    return gdb.Value(value.address).cast(value.type.kind.pointer()).dereference()


def frames() -> Iterator[gdb.Frame]:
    frame = gdb.newest_frame() if gdb.selected_thread() else None
    while frame is not None:
        yield frame
        frame = frame.older()


class Watch(gdb.Breakpoint):
    def __init__(self, function: str, should_stop: Callable[[], bool], listed: bool) -> None:
        super().__init__(function, internal=not listed)
        self.should_stop = should_stop
        self.silent = True  # our own text says where we are

    def stop(self) -> bool:
        try:
            return self.should_stop()
        except Problem as problem:
            print(f"{problem}; is Gradus itself built for debugging?")
            return True


class Gdb:
    """What gradus_memory.Debugger asks for."""

    copy = b""  # see COPY_ADDRESS

    def read(self, address: int, size: int) -> bytes:
        if 0 <= address - COPY_ADDRESS <= len(self.copy) - size:
            return self.copy[address - COPY_ADDRESS :][:size]
        try:
            return bytes(gdb.selected_inferior().read_memory(address, size))
        except (gdb.error, OverflowError):
            raise Garbage from None

    def find_type(self, name: str) -> Type:
        return find_type(name)

    def wrap(self, value: gdb.Value) -> Object:
        if value.type.strip_typedefs().code in REFERENCES:
            value = value.referenced_value()
        kind = GdbType(value.type)
        if value.address is None:
            data = value.cast(gdb.lookup_type("unsigned char").array(kind.size - 1))
            self.copy = bytes(int(data[i]) for i in range(kind.size))
            return Object(self, kind, COPY_ADDRESS)
        if kind.derives_from(MODULE):
            with suppress(gdb.error):
                kind = GdbType(value.dynamic_type)
        return Object(self, kind, int(value.address))

    def evaluate(self, expression: str, up: int = 0) -> Object:
        try:
            if up > 0:
                return self.wrap(list(frames())[up].read_var(expression))
            return self.wrap(gdb.parse_and_eval(expression))
        except gdb.error as error:
            raise Problem(str(error)) from None

    def is_unborn(self, address: int) -> bool:
        with suppress(gdb.error, RuntimeError, AttributeError):
            frame = gdb.selected_frame()
            if (
                not int(frame.read_register("sp"))
                <= address
                < int(frame.older().read_register("sp"))
            ):
                return False
            line = frame.find_sal().line
            first_unrun = line + (gdb.find_pc_line(frame.pc() - 1).line == line)
            block = frame.block()
            while not block.is_static:
                for symbol in block:
                    later = symbol.is_variable and symbol.line >= first_unrun
                    if later and symbol.type.strip_typedefs().code == gdb.TYPE_CODE_STRUCT:
                        start = int(symbol.value(frame).address or 0)
                        if start <= address < start + symbol.type.sizeof:
                            return True
                block = block.superblock
        return False

    def library_string(self, string: Object) -> str:
        return str(as_gdb_value(string)).strip('"')

    def watch(self, functions: list[str], should_stop: Callable[[], bool], listed: bool) -> None:
        for function in functions:
            Watch(function, should_stop, listed)

    def stack(self) -> list[str]:
        return [frame.name() or "" for frame in frames()]

    def move_quietly(self, command: str) -> None:
        gdb.newest_frame().select()  # `finish` leaves the selected frame, which `up` may have moved
        gdb.execute(f"with suppress-cli-notifications on -- {command}", to_string=True)

    def run(self, command: str) -> None:
        gdb.execute(command)

    def say(self, text: str) -> None:
        print(text)


class Printer:
    def __init__(self, value: Object) -> None:
        self.value = value

    def to_string(self) -> str:
        in_backtrace = hasattr(gdb, "print_options") and gdb.print_options().get("summary", False)
        return describe(self.value, brief=in_backtrace)


class PanePrinter:
    """For an editor's variables pane: one line, which unfolds into rows or fields."""

    def __init__(self, value: Object) -> None:
        self.value = value

    def to_string(self) -> str:
        return describe(self.value, brief=True)

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        if self.to_string().startswith("<"):
            return
        if not holds_numbers(self.value.type):
            for name in self.value.type.fields():
                if not name.startswith("_vptr"):
                    yield name, as_gdb_value(self.value[name])
            return
        if self.value.type.name == "gradus::Tensor":
            # gdb 13 shows {...} beside anything that unfolds, so the shape is the first child too.
            tensor = Tensor(self.value)
            yield "shape", as_gdb_value(tensor.array["layout"]["shape"])
            if tensor.node and tensor.grad():
                yield "grad", as_gdb_value(tensor.node.object["grad"])
        x = read_numbers(self.value)
        number = gdb.lookup_type(C_TYPES[x.dtype])
        for label, row in x.pane_rows():
            yield (
                label,
                gdb.Value(row.packed(), number.array(row.shape[0] - 1) if row.shape else number),
            )


@cache
def is_driven_by_editor() -> bool:
    """Editors start gdb with its machine interface, which Python cannot ask about."""
    with suppress(OSError):
        options = Path("/proc/self/cmdline").read_bytes().replace(b"\0", b" ")
        return re.search(rb" --?i[a-z]*[ =](mi|dap)", options) is not None
    return False


def find_printer(value: gdb.Value) -> Printer | PanePrinter | None:
    kind = value.type.strip_typedefs()
    if not is_ours(GdbType(kind.target() if kind.code in REFERENCES else kind)):
        return None
    try:
        wrapped = debugger.wrap(value)
    except (Problem, gdb.error):
        return None
    unfolds = holds_numbers(wrapped.type) or wrapped.type.derives_from(MODULE)
    return PanePrinter(wrapped) if unfolds and is_driven_by_editor() else Printer(wrapped)


class Command(gdb.Command):
    def __init__(self, name: str, action: Callable[[str], None]) -> None:
        self.__doc__ = action.__doc__
        self.name, self.action = name, action
        super().__init__(name, gdb.COMMAND_USER, gdb.COMPLETE_EXPRESSION)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if self.name.startswith("break"):
            self.dont_repeat()  # at an empty line
        try:
            self.action(argument.strip())
        except (Problem, gdb.error) as problem:
            raise gdb.GdbError(str(problem)) from None


def after_stop(event: gdb.StopEvent) -> None:
    if isinstance(event, gdb.SignalEvent) and (level := frame_to_blame(debugger.stack())):
        gdb.execute(f"frame {level}")


debugger = Gdb()
commands = Commands(debugger)
for command_name, command_action in commands.all.items():
    Command(command_name, command_action)
gdb.pretty_printers.append(find_printer)
gdb.events.new_objfile.connect(lambda _: find_type.cache_clear())
gdb.events.exited.connect(lambda event: commands.after_exit(hasattr(event, "exit_code")))
gdb.events.stop.connect(after_stop)
gdb.execute(f"skip -rfunction '{PLUMBING}'", to_string=True)
gdb.execute("set print thread-events off")
gdb.execute("set filename-display basename")
