#!/usr/bin/env bash
# Tests exercise.sh on a made-up course. Its exercises are shell scripts, and its ./run copies them.
set -euo pipefail

launcher=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/tutorials/exercises/exercise.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root="$scratch/a course"
mkdir -p "$root"/tutorials/exercises/{checks,solutions} "$root/build/release/bin"
cat >"$root/run" <<'END'
#!/bin/sh
cd "$(dirname "$0")"
source=tutorials/exercises/${3#exercise_}.cpp program=build/release/bin/$3
sh -n "$source" && sed '1s|.*|#!/bin/sh|' "$source" >"$program" && chmod +x "$program"
END
chmod +x "$root/run"
cd "$root/tutorials/exercises"
cp "$launcher" .

write() { printf '// About %s.\n%s\n' "$1" "$2" >"$1.cpp" && touch "checks/$1_check.cpp"; }

# expect STATUS WORDS ARGUMENT...
expect() {
  local status=0
  output=$(./exercise.sh "${@:3}" 2>&1) || status=$?
  if [[ $status == "$1" && $output == *"$2"* ]]; then return; fi
  printf 'exercise.sh %s: wanted %s and "%s", but got %s and:\n%s\n' "${*:3}" "$1" "$2" "$status" "$output"
  exit 1
}

write 01_my_one 'exit 1'
write 08_bug_two 'exit 1'
write 10_my_whole '#include "01_my_one.cpp"'
printf '## my_one\n1. First?\n2. Second?\n\n## bug_two\n1. Other?\n' >hints.md
echo "+exit 0" >solutions/01_my_one.diff

for name in 1 01 one my_one 01_my_one some/folder/01_my_one.cpp; do
  expect 0 exercise_01_my_one --target "$name"
done
expect 2 "There is no exercise" '*'
expect 2 "There is no option" --hnit
expect 1 "Exercise 1,"
expect 1 "First solve: ./run exercise my_one" whole
expect 0 $'1. First?\n\nFor another' --hint
expect 0 "2. Second?" one --hint 2
expect 0 "+exit 0" --solution
rm -r solutions
expect 2 "no solution" --solution

write 01_my_one 'exit 0'
expect 1 "Exercise 8,"
expect 0 "Other?" --hint
expect 0 "✓  1  my_one" --list
write 08_bug_two 'if'
expect 1 "does not compile" 8
expect 0 "The next: ./run exercise bug_two" whole
write 08_bug_two 'exit 139'
expect 1 "It crashed"
write 08_bug_two 'exit 0'
expect 0 "Every exercise is solved"

write 01_my_one 'exit 1' # spoiling a part unsolves what is made of it
expect 0 $'\n  10  my_whole' --list
expect 1 "Exercise 1,"
