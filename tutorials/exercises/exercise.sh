#!/usr/bin/env bash
# Behind `./run exercise`. With --target before NAME, it only prints the name of that executable.
# Keep it valid for bash 3.2 (macOS).
set -euo pipefail
shopt -s nullglob

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=${here%/*/*}
progress=$root/build/solved

usage() {
  cat <<'END'
./run exercise                     check the next unsolved exercise
./run exercise NAME|N              check this one
./run exercise [NAME] --hint [N]   show the first hint, or the first N
./run exercise [NAME] --solution   show the solution, as changes to the file
./run exercise --list              list them all, with a tick for those solved
END
}

refuse() { printf '%s\n' "$*" >&2 && exit 2; }

# An exercise is known here by its file's name: 09_my_softmax.
all=""
for source in "$here"/[0-9][0-9]_*.cpp; do
  source=${source##*/}
  all="$all ${source%.cpp}"
done

summary() { sed -n '1s|^// ||p' "$here/$1.cpp"; }
parts_of() { sed -n 's/^#include "\([0-9][0-9]_.*\)\.cpp".*/\1/p' "$here/$1.cpp"; }

# An exercise counts as solved until it, its check or one of its parts is edited.
fingerprint() {
  local name
  for name in "$1" "checks/$1_check" $(parts_of "$1"); do cksum <"$here/$name.cpp"; done
}
is_solved() { [[ -f $progress/$1 && $(<"$progress/$1") == "$(fingerprint "$1")" ]]; }

list() {
  local name mark text
  for name in $all; do
    if is_solved "$name"; then mark=✓; else mark=" "; fi
    text=$(summary "$name")
    printf '%s %2d  %-19s%s\n' "$mark" "$((10#${name:0:2}))" "${name:3}" "${text%%.*}"
  done
}

find_exercise() {
  local name wanted=${1##*/}
  wanted=${wanted%.cpp}
  for name in $all; do
    case $wanted in
      "$name" | "${name:3}" | "${name#??_my_}" | "${name:0:2}" | "$((10#${name:0:2}))")
        echo "$name" && return
        ;;
    esac
  done
  refuse "$(printf 'There is no exercise %q. These are the exercises:\n\n' "$1" && list)"
}

next_unsolved() {
  local name
  for name in $all; do
    if ! is_solved "$name"; then echo "$name" && return; fi
  done
  return 1
}

# Builds and runs one check, and remembers the outcome.
judge() {
  local before output status=0
  before=$(fingerprint "$1")
  rm -f "$progress/$1"
  # Through a pipe, the build shows only its problems.
  if ! output=$("$root/run" build release "exercise_$1" 2>&1); then
    sed -e '/^FAILED: /d' -e '/^ninja: /d' -e '/ -o .* -c /d' \
      -e '/^In file included from .*checks/d' -e 's|^.*/\(tutorials/exercises/\)checks/\.\./|\1|' <<<"$output"
    printf '\n✗ It does not compile yet. Start with the first error above.\n'
    return 1
  fi
  "$root/build/release/bin/exercise_$1" || status=$?
  if [[ $status -gt 1 ]]; then printf '\n✗ It crashed. The debugger will show where.\n'; fi
  [[ $status == 0 ]] || return 1
  mkdir -p "$progress" && echo "$before" >"$progress/$1"
}

check() {
  local part name=${1:3}
  printf 'Exercise %d, in tutorials/exercises/%s.cpp\n%s\n\n' "$((10#${1:0:2}))" "$1" "$(summary "$1")"
  if [[ ! -d $root/build/release ]]; then echo "Building Gradus first, which takes a minute." >&2; fi
  for part in $(parts_of "$1"); do
    if is_solved "$part" || judge "$part" >/dev/null; then continue; fi
    printf '✗ It is made of your earlier answers. First solve: ./run exercise %s\n' "${part:3}"
    return 1
  done
  if judge "$1"; then return; fi
  printf '\nEdit the file, and then:  ./run exercise %s\n' "$name"
  printf 'For a hint:               ./run exercise %s --hint\n' "$name"
  printf 'In the debugger:          ./run debug %s\n' "$name"
  return 1
}

# The hints are the items of a list, under the exercise's heading in hints.md.
hint() {
  awk -v name="${1:3}" -v wanted="$2" '
    /^## / { inside = $2 == name; next }
    inside && /^[0-9]+\. / { count++ }
    inside && NF && count <= wanted
    END {
      if (!count) print "There are no hints for " name "."
      if (count > wanted) print "\nFor another: ./run exercise " name " --hint " wanted + 1
    }' "$here/hints.md"
}

solution() {
  [[ -f $here/solutions/$1.diff ]] || refuse "This copy of the course has no solution for ${1:3}."
  cat "$here/solutions/$1.diff"
}

action=check name="" hints=1
while [[ $# != 0 ]]; do
  case $1 in
    -h | --help) usage && exit ;;
    --list) list && exit ;;
    --solution | --target) action=${1#--} ;;
    --hint)
      action=hint
      if [[ ${2:-} =~ ^[1-9][0-9]*$ ]]; then hints=$2 && shift; fi
      ;;
    -*) refuse "$(printf 'There is no option %q.\n' "$1" && usage)" ;;
    *)
      [[ -z $name ]] || refuse "Name one exercise at a time."
      name=$(find_exercise "$1")
      ;;
  esac
  shift
done

if [[ $action == check && -z $name ]]; then
  while name=$(next_unsolved); do
    check "$name" || exit
    echo
  done
  echo "Every exercise is solved." && exit
fi

[[ -n $name ]] || name=$(next_unsolved) || refuse "Every exercise is solved. Name the one you mean."
case $action in
  check)
    check "$name" || exit
    if name=$(next_unsolved); then printf '\nThe next: ./run exercise %s\n' "${name:3}"; fi
    ;;
  hint) hint "$name" "$hints" ;;
  solution) solution "$name" ;;
  target) echo "exercise_$name" ;;
esac
