#!/usr/bin/env bash
# ./run lesson                  lists the course
# ./run lesson NAME|N [ARG...]  builds and runs a lesson, or your own copy of one in this folder
# With --target before NAME|N, it only prints the name of that executable. Valid for bash 3.2.
set -euo pipefail
shopt -s nullglob

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# tutorials/lesson_07_softmax.cpp is 07_softmax, and tutorials/mine.cpp is mine.
short_name() {
  local name=${1##*/}
  name=${name%.cpp}
  echo "${name#lesson_}"
}

list() {
  local source name own=""
  for source in "$root"/tutorials/*.cpp; do
    name=$(short_name "$source")
    if [[ $name == [0-9][0-9]_* ]]; then
      printf '%3d  %-18s%s\n' "$((10#${name:0:2}))" "${name:3}" \
        "$(sed -n 's/^ *title("\(Lesson [0-9]*: \)\{0,1\}\(.*\)");$/\2/p' "$source")"
    else
      own="$own $name"
    fi
  done
  [[ -z $own ]] || printf '\nYour own:%s\n' "$own"
  printf '\nRun one by its number or its name. Start with: ./run lesson 1\n'
}

# Prints the short name of what was asked for. A whole name wins over a number or a lesson's topic.
find_lesson() {
  local wanted source name found=""
  wanted=$(short_name "$1")
  if [[ $wanted == [0-9] ]]; then wanted=0$wanted; fi
  for source in "$root"/tutorials/*.cpp; do
    name=$(short_name "$source")
    if [[ $name == "$wanted" ]]; then found=$name && break; fi
    if [[ -z $found && $name == [0-9][0-9]_* ]]; then
      if [[ ${name:0:2} == "$wanted" || ${name:3} == "$wanted" ]]; then found=$name; fi
    fi
  done
  [[ -n $found ]] && echo "$found"
}

case ${1:-} in
  "" | -h | --help) list && exit ;;
  --target) only_name=yes && shift ;;
  *) only_name=no ;;
esac

if ! name=$(find_lesson "${1:-}"); then
  printf 'There is no lesson %q in tutorials/. These are the lessons:\n\n' "${1:-}" >&2
  list >&2
  exit 2
fi
target=lesson_$(printf %s "$name" | LC_ALL=C tr -c 'A-Za-z0-9_' _)
if [[ $only_name == yes ]]; then echo "$target" && exit; fi

if [[ -t 2 && -f $root/build/release/libgradus.a ]]; then
  # Through a pipe, the build shows only its problems, and the lesson starts on a clean line.
  printf 'Building...\r' >&2
  "$root/run" build release "$target" 2>&1 | cat >&2
  printf '           \r' >&2
else
  "$root/run" build release "$target"
fi
"$root/build/release/bin/$target" "${@:2}"

if [[ $name == [0-9][0-9]_* ]]; then
  number=$((10#${name:0:2}))
  printf '\nIn the debugger: ./run debug %d\n' "$number"
  if next=$(find_lesson $((number + 1))); then
    printf 'The next lesson: ./run lesson %d  (%s)\n' $((number + 1)) "${next:3}"
  fi
fi
