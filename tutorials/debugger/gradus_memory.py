"""C++ objects in a stopped program, and the little that we ask of gdb or lldb to read them.

Nothing here calls a function of the program, so it works on a core file too.
Read gradus_decoder.py next.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

WORD = 8  # bytes in a pointer


class Problem(Exception):
    """Shown to the user as one line, in place of a traceback."""


class Garbage(Problem):
    def __init__(self) -> None:
        super().__init__("not constructed yet (`next` runs a line), or already destroyed")


class Type(Protocol):
    name: str
    size: int

    def fields(self) -> dict[str, tuple[int, Type]]:
        """The offset and type of each field, those of base classes included."""

    def derives_from(self, base: str) -> bool: ...

    def argument(self) -> Type:
        """The T of Template<T>."""


class Debugger(Protocol):
    def read(self, address: int, size: int) -> bytes:
        """Raises Garbage if there is no such memory."""

    def find_type(self, name: str) -> Type: ...

    def evaluate(self, expression: str, up: int = 0) -> Object:
        """In the selected frame, or `up` frames above the innermost, with references followed."""

    def is_unborn(self, address: int) -> bool:
        """Is a local variable there whose line has not run yet?"""

    def library_string(self, string: Object) -> str:
        """The debugger's own reading of a std::string."""

    def watch(self, functions: list[str], should_stop: Callable[[], bool], listed: bool) -> None:
        """Sets a breakpoint, which the user can see and delete if it is `listed`."""

    def stack(self) -> list[str]:
        """The functions on the stack, innermost first."""

    def move_quietly(self, command: str) -> None:
        """Runs "step" or "finish" from the innermost frame, and prints nothing."""

    def run(self, command: str) -> None: ...

    def say(self, text: str) -> None: ...


@dataclass
class Object:
    debugger: Debugger
    type: Type
    address: int

    def __getitem__(self, field: str) -> Object:
        if field not in self.type.fields():
            raise Problem(f"the debug information has no {self.type.name}::{field}")
        offset, kind = self.type.fields()[field]
        return Object(self.debugger, kind, self.address + offset)

    def integer(self) -> int:
        data = self.debugger.read(self.address, self.type.size)
        return int.from_bytes(data, sys.byteorder, signed=True)

    def word(self, nth: int = 0) -> int:
        return int.from_bytes(self.debugger.read(self.address + nth * WORD, WORD), sys.byteorder)

    def target(self, kind: str | Type) -> Object | None:
        """What a pointer or smart pointer points to. All of them start with the address."""
        if self.word() == 0:
            return None
        found = self.debugger.find_type(kind) if isinstance(kind, str) else kind
        return Object(self.debugger, found, self.word())

    def elements(self) -> list[Object]:
        """Of a std::vector, which starts with the addresses of its two ends."""
        kind = self.type.argument()
        addresses = range(self.word(0), self.word(1), kind.size)
        if not 0 <= self.word(1) - self.word(0) <= 1_000_000 * kind.size:
            raise Garbage
        return [Object(self.debugger, kind, address) for address in addresses]

    def string(self) -> str:
        if "_M_string_length" not in self.type.fields():  # not GCC's standard library
            return printable(self.debugger.library_string(self))
        length = min(self["_M_string_length"].word(), 200)
        data = self.debugger.read(self.word(), length) if length else b""
        return printable(data.decode(errors="replace"))

    def c_string(self) -> str:
        start, data = self.word(), b""
        while start and len(data) < 4096:
            data += self.debugger.read(start + len(data), 16 - (start + len(data)) % 16)
            if 0 in data:
                break
        return printable(data.partition(b"\0")[0].decode(errors="replace"))


def printable(text: str) -> str:
    """Spells out control characters, so that a name cannot give orders to the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
