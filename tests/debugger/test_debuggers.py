"""Drives gdb and lldb over subject.cpp, as a user would: test_debuggers.py Gdb|Lldb.

Build first: ./run debug tests/debugger/subject.cpp --build-only
The assertions are on function names and source text, never on line numbers.
"""

import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KIT = ROOT / "tutorials/debugger"
SUBJECT = ROOT / "build/debug/bin/your_program"
MARK = "@@@"
TO_THE_VARIABLES = ["break pause_here", "run", "up"]


def launch(*arguments: object, kit: Path = KIT, typed: str = "") -> str:
    return subprocess.run(
        [str(kit / "debug.sh"), *map(str, arguments)],
        input=typed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    ).stdout


class Shared:
    class Claims(unittest.TestCase):
        """What must hold in both debuggers."""

        python: str  # the command that runs a line of Python
        kit_object: str
        save_core: str

        def arguments(self, commands: list[str], folder: Path) -> list[str]:
            raise NotImplementedError

        def session(self, commands: list[str], *more: object, kit: Path = KIT) -> list[str]:
            """What each command printed."""
            mark = f"{self.python} print('{MARK}', flush=True)"
            marked = [line for command in commands for line in (mark, command)] + [mark]
            with tempfile.TemporaryDirectory() as folder:
                output = launch(SUBJECT, *more, *self.arguments(marked, Path(folder)), kit=kit)
            self.assertNotRegex(output, "Traceback|Python Exception")
            answers = output.split(MARK + "\n")[1:-1]
            self.assertEqual(len(answers), len(commands), output)
            return answers

        def expect(self, *script: str | tuple[str, ...], more: tuple = (), kit: Path = KIT) -> None:
            """Runs commands. One in a tuple is followed by the texts that it must print."""
            steps = [(step,) if isinstance(step, str) else step for step in script]
            answers = self.session([step[0] for step in steps], *more, kit=kit)
            for (command, *texts), answer in zip(steps, answers, strict=True):
                for text in texts:
                    with self.subTest(command):
                        self.assertIn(text, answer)

        def stacks(self, before: list[str], steps: int) -> list[list[str]]:
            """The functions on the stack after each `step`."""
            show = f"{self.python} print(*{self.kit_object}.stack(), sep='\\n', flush=True)"
            answers = self.session(before + ["step", show] * steps)
            return [answer.splitlines() for answer in answers[len(before) + 1 :: 2]]

        def test_print_shows_each_of_our_types(self) -> None:
            self.expect(
                *TO_THE_VARIABLES,
                ("print matrix", 'float32 [2, 3] "m", a leaf', "[[1, 2, 3],\n [4, 5, 6]]"),
                ("print turned", "from transpose (subject.cpp:", "[[1, 4],\n [2, 5],\n [3, 6]]"),
                ("print gaps", "[[1, 3],\n [4, 6]]"),
                ("print repeated", "float64 [2, 2]", "[[ 0.5000,  0.5000],\n [-1.5000, -1.5000]]"),
                ("print plain", "float32 [1, 2] from matmul: [[2, 2]]"),
                ("print ids", "int32 [1, 3]: [[ 3, 12,  0]]"),
                ("print loss", ": 91"),
                ("print empty", "float32 [0, 3]: []"),
                ("print huge", "[10, 1000, 1000]", "at [9]:\n[[9000, 9001, 9002, 9003, ..., 9996"),
                ("print mask", "causal mask [1, 1, 3, 3]", "# . .\n# # .\n# # .\n"),
                ("print shape", "[2, 3, 4]"),
                ("print layer", "Linear with 9 parameters", "weight [2, 3]\n  bias [3]"),
                ("print model", "decoder.layers.0.cross_attention.key_projection.weight [4, 4]"),
                ("print any_model", "decoder.final_norm.gain [4]", "output.weight [5, 4] (tied)"),
                ("print moved", "moved from"),
                ("print later", "not constructed yet"),
            )

        def test_the_commands_show_parts_gradients_and_pictures(self) -> None:
            self.expect(
                *TO_THE_VARIABLES,
                ("values huge[3, -1, 997:]", "[3997, 3998, 3999]"),
                ("values turned[:, 1]", "[4, 5, 6]"),
                ("values layer.bias", "[0, 0, 0]"),
                ("grad matrix", "[[ 2,  4,  6],\n [ 8, 10, 12]]"),
                ("heatmap matrix", "0 ░░░░▒▒\n  1 ▓▓▓▓██\n"),
                ("graph loss", "└ [3, 2] multiply", '└ "m" [2, 3] leaf', "as above"),
                ("values huge", "more than 10,000"),
                ("values matrix[2]", "outside the shape [2, 3]"),
                ("values matrix[x]", "is no position"),
                ("values shape", "is not a tensor"),
                ("values later", "not constructed yet"),
                ("grad turned", "break-backward transpose"),
                ("graph plain", "has no graph"),
            )

        def test_garbage_in_a_tensor_prints_one_line(self) -> None:
            # Every word of a large object, read as if a tensor began there.
            sweep = (
                f"import gradus_text as t, gradus_memory as m; d = {self.kit_object}; "
                "start, kind = d.evaluate('model').address, d.evaluate('matrix').type; "
                "print(*{t.describe(m.Object(d, kind, start + 8 * i), True) for i in range(300)})"
            )
            self.expect(*TO_THE_VARIABLES, (f"{self.python} {sweep}", "<not constructed", "[5, 4]"))

        def test_a_core_file_prints_too(self) -> None:
            with tempfile.TemporaryDirectory() as folder:
                core = Path(folder, "core")
                self.session([*TO_THE_VARIABLES, f"{self.save_core} {core}"])
                self.expect(
                    "frame 1" if self.python == "python" else "frame select 1",
                    ("print turned", "from transpose", "[[1, 4],\n [2, 5],\n [3, 6]]"),
                    ("grad matrix", "[ 8, 10, 12]"),
                    more=("-c", core),
                )

        def test_a_product_is_four_frames_from_a_plain_loop(self) -> None:
            stacks = self.stacks(["break product", "run"], 30)
            steps = next(i for i, stack in enumerate(stacks) if "map_loop<" in stack[0])
            self.assertLessEqual(stacks[steps].index("product") - 1, 4)
            steps = next(i for i, stack in enumerate(stacks) if stack[0].startswith("operator()"))
            self.expect(
                "break product",
                "run",
                *["step"] * steps,
                ("step", "a * b"),
                "up",
                ("print a", "2\n"),
                ("print b", "5\n"),
                ("print length", "2\n"),
            )

        def check_steps(self, stacks: list[list[str]], expected: list[str]) -> None:
            landed = [stack[0] for stack in stacks]
            for function in landed:
                self.assertNotRegex(
                    function.partition("<")[0],
                    r"std::|fmt::|xsimd|^_|~|::(Tensor|Shape|Array|CallSite|Operand|Scope)::",
                )
            remaining = iter(landed)
            for name in expected:  # in this order
                self.assertTrue(any(name in function for function in remaining), (name, landed))

        def test_step_goes_from_the_model_into_its_layers(self) -> None:
            self.check_steps(
                self.stacks(["break run_model", "run"], 5),
                ["SequenceModel::operator()", "Transformer::forward", "Transformer::encode"],
            )
            self.check_steps(
                self.stacks(["break gradus::EncoderLayer::operator()", "run"], 12),
                ["Residual::before", "MultiHeadAttention::operator()", "Linear::operator()"],
            )
            self.check_steps(
                self.stacks(["break gradus::MultiHeadAttention::attend", "run"], 8),
                ["gradus::attention"],
            )

        def test_step_goes_from_attention_into_the_kernels(self) -> None:
            to_attention = ["break gradus::attention", "run"]
            self.check_steps(
                self.stacks(to_attention, 70),
                ["gradus::transpose", "gradus::matmul", "kernels::matmul", "blas_gemm"],
            )
            self.check_steps(
                self.stacks([*to_attention, *["next"] * 4], 30),
                ["gradus::softmax", "kernels::softmax", "softmax_rows"],
            )

        def test_arguments_are_there_at_a_breakpoint(self) -> None:
            self.expect("break gradus::matmul", "run", ("print a", "float32 [1, 2, 3, 2]"))
            self.expect("break one_line", "run", ("print x", "[5, 7]"), ("backtrace", "main"))

        def test_finish_shows_the_tensor_that_is_returned(self) -> None:
            self.expect("break product", "run", ("finish", "from multiply", "[10, 21]"))

        def test_the_backward_pass_can_be_stepped(self) -> None:
            self.expect(
                "break-backward multiply",
                ("run", "backward of multiply", "sum(product(a, b) * 10)", "in [2]: [1, 1]"),
                "delete",
                ("step-backward", "out to input 1 (multiply) [2]: [10, 10]", "result = a * b;"),
                ("step-rule", "return grad * b;"),
                ("print grad", "[10, 10]"),
                ("print b", "[5, 7]"),
                *["up"] * 3,
                ("step-rule", "return grad * a;"),
                ("step-backward", "(a) [2]: [50, 70]", "(b) [2]: [20, 30]", 'of leaf "b"'),
                "break-backward decoder.*.cross_attention",
                ("continue", "linear in decoder.layers.0.cross_attention.output_projection"),
                "delete",
                "break-backward softmax",
                ("continue", "softmax in decoder.layers.0.cross_attention", "weights = softmax("),
            )

        def test_break_nan_passes_masks_and_stops_at_the_first_infinity(self) -> None:
            self.expect(
                "break-nan",
                ("run", "divide has made inf at [1]", "backward pass of sqrt", "roots = sqrt(x);"),
            )

        def test_the_installed_kit_opens_a_built_program(self) -> None:
            with tempfile.TemporaryDirectory() as folder:
                kit = Path(shutil.copytree(KIT, Path(folder, "my share/gradus/debugger")))
                self.expect(*TO_THE_VARIABLES, ("print shape", "[2, 3, 4]"), kit=kit)
                self.assertIn("is not a program", launch("attention", kit=kit))


class Gdb(Shared.Claims):
    python, kit_object, save_core = "python", "debugger", "gcore"

    def arguments(self, commands: list[str], folder: Path) -> list[str]:
        return ["--gdb", "-nx", "-batch", *(word for line in commands for word in ("-ex", line))]

    def test_an_uncaught_error_stops_in_the_op(self) -> None:
        self.expect(
            "break-backward mean",
            ("run", "cannot multiply", "in gradus::matmul (a=float32 [2, 3], b=float32 [2, 3]"),
        )

    def test_a_variables_pane_shows_the_shape_and_unfolds_into_rows(self) -> None:
        typed = [
            "-enable-pretty-printing",
            *TO_THE_VARIABLES,
            "-var-create turned * turned",
            "-var-list-children --all-values turned",
            '-var-list-children --all-values "turned.[2]"',
            "-var-create moved * moved",
            "-var-list-children moved",
            "-var-create layer * layer",
            "-var-list-children --all-values layer",
        ]
        output = launch(SUBJECT, "--gdb", "-nx", "--interpreter=mi", typed="\n".join(typed) + "\n")
        self.assertRegex(output, r'exp="shape",numchild="0",value="\[3, 2\]"')
        self.assertEqual(re.findall(r'"turned\.\[2\]\.\d".*?value="(\d)"', output), ["3", "6"])
        self.assertRegex(output, r'exp="weight".*exp="bias"')
        self.assertNotRegex(output, "Traceback|Python Exception")

    def test_a_lesson_opens_by_its_name_and_stops_at_main(self) -> None:
        output = launch("attention", typed="break attention\ncontinue\nnext\nnext\nprint scores\n")
        self.assertRegex(output, r"main \(\)\s+at .*lesson_10_attention.cpp")
        self.assertRegex(output, r"\$1 = float32 \[.*\] from matmul")
        self.assertIn("There is no lesson", launch("no_such_lesson"))


class Lldb(Shared.Claims):
    python, kit_object = "script", "gradus_lldb.debugger"
    save_core = "process save-core --plugin-name=minidump --style modified-memory"

    def arguments(self, commands: list[str], folder: Path) -> list[str]:
        script = folder / "commands"
        script.write_text("\n".join(commands) + "\n")
        quiet = "settings set interpreter.echo-commands false"
        return [
            "--lldb",
            "-x",
            "-b",
            "-O",
            quiet,
            "-o",
            f"command source -e false -c false {script}",
        ]


if __name__ == "__main__":
    unittest.main()
