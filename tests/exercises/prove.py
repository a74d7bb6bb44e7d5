"""Proves that each exercise fails as shipped, its solution passes, and wrong answers fail.

A program for each answer would take minutes to build. So all go into one, each in a namespace.

    prove.py write FOLDER    writes that program as FOLDER/answers.cpp
    prove.py run PROGRAM     runs it once for each answer
"""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

EXERCISES = Path(__file__).resolve().parents[2] / "tutorials" / "exercises"


@dataclass
class Answer:
    file: str
    label: str
    text: str
    status: int
    words: str


def solution(source: Path) -> str:
    diff = EXERCISES / "solutions" / f"{source.stem}.diff"
    command = ["patch", "--quiet", "--force", "--reject-file=-", "--output=-"]
    return subprocess.check_output([*command, str(source), str(diff)], encoding="utf-8")


def answers_to(source: Path, rows: list[list[str]]) -> list[Answer]:
    file, shipped, solved = source.name, source.read_text("utf-8"), solution(source)
    reason = next((row[0] for row in rows if len(row) == 1), "There is a todo()")
    answers = [
        Answer(file, "as shipped", shipped, 1, reason),
        Answer(file, "solution", solved, 0, "Solved."),
    ]
    for old, new, words in (row for row in rows if len(row) > 1):
        if solved.count(old) != 1:
            sys.exit(f"{file}: '{old}' is in the solution {solved.count(old)} times, not once")
        answers.append(Answer(file, f"{old} -> {new}", solved.replace(old, new), 1, words))
    if len(answers) == 2:
        sys.exit(f"{file} has no line in solutions/wrong_answers.txt")
    return answers


def all_answers() -> list[Answer]:
    sources = {source.stem[3:]: source for source in sorted(EXERCISES.glob("*.cpp"))}
    rows: dict[str, list[list[str]]] = {name: [] for name in sources}
    for line in (EXERCISES / "solutions" / "wrong_answers.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            name, *row = line.split(" | ")
            rows[name].append(row)
    return [answer for name in sources for answer in answers_to(sources[name], rows[name])]


def write(folder: Path) -> None:
    answers = all_answers()
    solutions = {answer.file: answer.text for answer in answers if answer.status == 0}
    lines = ['#include "tutorials/exercises/kit/exercise.hpp"']
    for number, answer in enumerate(answers):
        copy = folder / f"answer_{number}"
        (copy / "checks").mkdir(parents=True, exist_ok=True)
        check = "checks/" + answer.file.replace(".cpp", "_check.cpp")
        shutil.copy(EXERCISES / check, copy / check)
        (copy / answer.file).write_text(answer.text, "utf-8")
        for part, text in solutions.items():
            if f'#include "{part}"' in answer.text:
                (copy / part).write_text(text, "utf-8")
        lines += [f"namespace {copy.name} {{", f'#include "{copy.name}/{check}"', "}"]
    mains = ", ".join(f"answer_{number}::main" for number in range(len(answers)))
    lines.append(f"int (*const mains[])() = {{{mains}}};")
    lines.append("int main(int, char** arguments) { return mains[std::stoi(arguments[1])](); }\n")
    (folder / "answers.cpp").write_text("\n".join(lines), "utf-8")


def run(program: Path) -> None:
    answers = all_answers()
    failures = 0
    for number, answer in enumerate(answers):
        result = subprocess.run([program, str(number)], capture_output=True, encoding="utf-8")
        said = answer.words in " ".join(result.stdout.split())
        fits = all(len(line) <= 100 or "/" in line for line in result.stdout.splitlines())
        if result.returncode != answer.status or not said or not fits:
            failures += 1
            print(f"{answer.file}, {answer.label}: wanted status {answer.status} and")
            print(f"'{answer.words}' within 100 columns, but got status {result.returncode} and:")
            print(result.stdout + result.stderr)
    print(f"{len(answers) - failures} of {len(answers)} answers were judged as they should be.")
    sys.exit(failures > 0)


if __name__ == "__main__":
    {"write": write, "run": run}[sys.argv[1]](Path(sys.argv[2]))
