"""Loads the kit into lldb: `command script import tutorials/debugger/gradus_lldb.py`."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress

import lldb
from gradus_commands import PLUMBING, Commands, frame_to_blame
from gradus_decoder import C_TYPES, MODULE
from gradus_memory import Garbage, Object, Problem, Type
from gradus_text import describe, is_ours, read_numbers


class LldbType:
    def __init__(self, kind: lldb.SBType) -> None:
        self.kind = kind.GetCanonicalType().GetUnqualifiedType()
        self.name = self.kind.GetName() or ""
        self.size = self.kind.GetByteSize()
        self.known_fields: dict[str, tuple[int, Type]] | None = None

    def fields(self) -> dict[str, tuple[int, Type]]:
        if self.known_fields is None:
            self.known_fields = {}
            for base in self.kind.bases:
                for name, (offset, kind) in LldbType(base.type).fields().items():
                    self.known_fields[name] = (base.byte_offset + offset, kind)
            for field in self.kind.fields:
                self.known_fields[field.name or ""] = (field.byte_offset, LldbType(field.type))
        return self.known_fields

    def derives_from(self, base: str) -> bool:
        return self.name == base or any(
            LldbType(b.type).derives_from(base) for b in self.kind.bases
        )

    def argument(self) -> Type:
        return LldbType(self.kind.GetTemplateArgumentType(0))


class Lldb:
    """What gradus_memory.Debugger asks for."""

    def __init__(self) -> None:
        self.lldb = lldb.SBDebugger()
        self.types: dict[tuple[int, str], Type] = {}
        self.watches: dict[int, Callable[[], bool]] = {}  # by the breakpoint's number
        self.hit: lldb.SBFrame | None = None  # while a breakpoint decides whether to stop

    def target(self) -> lldb.SBTarget:
        return self.lldb.GetSelectedTarget()

    def thread(self) -> lldb.SBThread:
        return self.hit.thread if self.hit else self.target().process.selected_thread

    def frame(self) -> lldb.SBFrame:
        return self.hit or self.thread().GetSelectedFrame()

    def read(self, address: int, size: int) -> bytes:
        error = lldb.SBError()
        # The target, unlike the process, has the constants that a core file leaves out.
        place = self.target().ResolveLoadAddress(address % 2**64)
        data = self.target().ReadMemory(place, size, error)
        if error.Fail() or len(data or b"") != size:
            raise Garbage
        return data

    def find_type(self, name: str) -> Type:
        key = (self.target().process.GetUniqueID(), name)
        if key not in self.types:
            complete = [kind for kind in self.target().FindTypes(name) if kind.GetNumberOfFields()]
            if not complete:
                raise Problem(f"the program has no debug information for {name}")
            self.types[key] = LldbType(complete[0])
        return self.types[key]

    def wrap(self, value: lldb.SBValue) -> Object:
        value = value.GetNonSyntheticValue()
        if LldbType(value.type.GetDereferencedType()).derives_from(MODULE):
            value = value.GetDynamicValue(lldb.eDynamicDontRunTarget) or value
        if value.type.IsReferenceType():
            value = value.Dereference()
        address = value.GetLoadAddress()
        if address == lldb.LLDB_INVALID_ADDRESS:
            address = self.returned_address(value)
        return Object(self, LldbType(value.type), address)

    def returned_address(self, value: lldb.SBValue) -> int:
        """After `finish`, lldb loses a Tensor from GCC. On x86-64, rax has its address."""
        address = self.thread().GetFrameAtIndex(0).FindRegister("rax").unsigned
        if address == 0 or value.name != self.thread().GetStopReturnValue().name:
            raise Problem("lldb cannot read this value; print the variable that it goes into")
        return address

    def evaluate(self, expression: str, up: int = 0) -> Object:
        frame = self.thread().GetFrameAtIndex(up) if up > 0 else self.frame()
        for path in [expression, f"this->{expression}"]:
            value = frame.GetValueForVariablePath(path)
            if value.IsValid() and value.GetError().Success():
                return self.wrap(value)
        raise Problem(f"there is no variable {expression} here")

    def is_unborn(self, address: int) -> bool:
        frame = self.frame()
        if not frame.IsValid() or not frame.sp <= address < frame.GetCFA():
            return False
        line = frame.line_entry.line
        before = self.target().ResolveLoadAddress(frame.pc - 1).line_entry.line
        first_unrun = line + (before == line)
        return any(
            value.GetDeclaration().line >= first_unrun
            and not value.type.IsReferenceType()
            and 0 <= address - value.GetLoadAddress() < value.GetByteSize()
            for value in frame.GetVariables(False, True, False, True)  # the locals in scope
        )

    def library_string(self, string: Object) -> str:
        assert isinstance(string.type, LldbType)
        address = self.target().ResolveLoadAddress(string.address)
        value = self.target().CreateValueFromAddress("text", address, string.type.kind)
        return (value.GetSummary() or "").strip('"')

    def watch(self, functions: list[str], should_stop: Callable[[], bool], listed: bool) -> None:
        everywhere = lldb.SBFileSpecList()
        point = self.target().BreakpointCreateByNames(
            functions, lldb.eFunctionNameTypeAuto, everywhere, everywhere
        )
        point.SetScriptCallbackFunction("gradus_lldb.on_breakpoint")
        self.watches[point.id] = should_stop
        if listed:
            self.say(f"Breakpoint {point.id} at {', '.join(functions)}")
        else:
            point.AddName("gradus")

    def stack(self) -> list[str]:
        def without_arguments(frame: lldb.SBFrame) -> str:
            name = (frame.GetFunctionName() or "").replace("(anonymous namespace)::", "")
            return re.sub(r"(?<!operator)\(.*", "", name)

        return [without_arguments(frame) for frame in self.thread()]

    def move_quietly(self, command: str) -> None:
        was_async = self.lldb.GetAsync()
        self.lldb.SetAsync(False)
        self.thread().SetSelectedFrame(0)
        self.lldb.GetCommandInterpreter().HandleCommand(command, lldb.SBCommandReturnObject())
        self.lldb.SetAsync(was_async)

    def run(self, command: str) -> None:
        self.lldb.HandleCommand("frame select" if command == "frame" else command)

    def say(self, text: str) -> None:
        print(text, flush=True)


debugger = Lldb()
commands = Commands(debugger)


def on_breakpoint(frame: lldb.SBFrame, location: lldb.SBBreakpointLocation, _: dict) -> bool:
    debugger.hit = frame
    try:
        return debugger.watches[location.GetBreakpoint().id]()
    except Problem as problem:
        debugger.say(f"{problem}; is Gradus itself built for debugging?")
        return True
    finally:
        debugger.hit = None


def recognise(kind: lldb.SBType, _: dict) -> bool:
    return is_ours(LldbType(kind))


def summary(value: lldb.SBValue, _: dict) -> str:
    try:
        return describe(debugger.wrap(value))
    except Problem as problem:
        return f"<{problem}>"


class Rows:
    """What a tensor unfolds into in an editor's variables pane."""

    def __init__(self, value: lldb.SBValue, _: dict) -> None:
        self.value = value
        self.rows: list = []

    def update(self) -> None:
        self.rows = []
        with suppress(Problem):
            self.rows = read_numbers(debugger.wrap(self.value)).pane_rows()

    def num_children(self) -> int:
        return len(self.rows)

    def get_child_at_index(self, index: int) -> lldb.SBValue:
        label, row = self.rows[index]
        data = lldb.SBData()
        data.SetDataWithOwnership(lldb.SBError(), row.packed(), self.value.target.byte_order, 8)
        number = self.value.target.FindFirstType(C_TYPES[row.dtype])
        kind = number.GetArrayType(row.shape[0]) if row.shape else number
        return self.value.CreateValueFromData(label, data, kind)


class AfterStop:
    def __init__(self, target: lldb.SBTarget, options: lldb.SBStructuredData, _: dict) -> None:
        pass

    def handle_stop(self, context: lldb.SBExecutionContext, output: lldb.SBStream) -> bool:
        """Returns whether to stay stopped."""
        signalled = context.thread.stop_reason == lldb.eStopReasonSignal
        # In a one-line function from GCC, lldb stops before the arguments have been stored.
        frame, target = context.frame, context.target
        start = frame.function.GetStartAddress().GetLoadAddress(target)
        body = frame.line_entry.end_addr.GetLoadAddress(target)
        end = frame.function.GetEndAddress().GetLoadAddress(target)
        if not signalled and frame.pc == start < body < end:
            target.BreakpointCreateByAddress(body).SetOneShot(True)
            return False
        if signalled and (level := frame_to_blame(debugger.stack())):
            output.Print(
                f"The error was raised in {debugger.stack()[level]}: frame select {level}\n"
            )
        return True


def add_command(name: str, action: Callable[[str], None]) -> None:
    def invoke(
        _: lldb.SBDebugger, argument: str, result: lldb.SBCommandReturnObject, __: dict
    ) -> None:
        try:
            action(argument.strip())
        except Problem as problem:
            result.SetError(str(problem))

    invoke.__doc__ = action.__doc__
    function = "command_" + name.replace("-", "_")
    globals()[function] = invoke  # lldb finds a command's function by its name
    debugger.run(f"command script add --overwrite -s current -f gradus_lldb.{function} {name}")


def __lldb_init_module(session: lldb.SBDebugger, _: dict) -> None:
    debugger.lldb = session
    for name, action in commands.all.items():
        add_command(name, action)
    for line in [
        "type summary add -p -F gradus_lldb.summary --recognizer-function gradus_lldb.recognise",
        "type synthetic add -p -l gradus_lldb.Rows gradus::Tensor gradus::Array",
        f"settings set target.process.thread.step-avoid-regexp {PLUMBING}",
        # Without the arguments, which would put whole matrices into every backtrace.
        'settings set frame-format "frame #${frame.index}: ${function.name-without-args}'
        '{ at ${line.file.basename}:${line.number}}\\n"',
        "breakpoint name configure --allow-list false --allow-delete false gradus",
        "target stop-hook add -P gradus_lldb.AfterStop",
        # gdb's words, which the lessons use. `br` and `break set` keep their meaning.
        "command regex break 's/^((set|list|delete|enable|disable|modify|command)( .*)?)$/"
        "breakpoint %1/' 's/(.+operator)[(][)]$/breakpoint set -r %1[(][)][(]/' "
        "'s/(.+)/_regexp-break %1/'",
        "command alias br breakpoint",
        "command alias backtrace thread backtrace",
        "command alias delete breakpoint delete --force",
    ]:
        session.GetCommandInterpreter().HandleCommand(line, result := lldb.SBCommandReturnObject())
        if not result.Succeeded():
            print(result.GetError(), end="")
