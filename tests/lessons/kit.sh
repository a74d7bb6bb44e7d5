#!/usr/bin/env bash
# kit.sh FAULTY_LESSON, run from the project's root.
set -uo pipefail

# expect STATUS TEXT COMMAND...
expect() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] && return
  printf '%s\nFAULT=%s %s: expected status %s and "%s", got status %s\n' \
    "$output" "${FAULT:-}" "${*:3}" "$1" "$2" "$status"
  exit 1
}

check=(tutorials/kit/check.sh "$1" tests/lessons/faulty_lesson.cpp)
expect 0 "✓ It is 45." "${check[@]}"
FAULT=claim expect 1 "found 44 instead of 45" "${check[@]}"
FAULT=claim expect 0 "found 44 instead of 45" "$1" # a learner is told, not failed
FAULT=nan expect 1 "nan is not below 1" "${check[@]}"
FAULT=width expect 1 "wider than 100 columns" "${check[@]}"
FAULT="file" expect 1 "no file nn/layer.cpp" "${check[@]}"
FAULT="function" expect 1 "no function sofmax" "${check[@]}"
FAULT=breakpoint expect 1 "no function sofmax" "${check[@]}"
FAULT=skip expect 77 "needs a download" "${check[@]}"
GRADUS_SEED=seven expect 2 "GRADUS_SEED must be a whole number" "$1"

for name in 7 07 softmax lesson_07_softmax tutorials/lesson_07_softmax.cpp; do
  expect 0 lesson_07_softmax tutorials/lesson.sh --target "$name"
done
expect 2 "There is no lesson sofmax" tutorials/lesson.sh sofmax
expect 0 "How a program finds its own derivatives" tutorials/lesson.sh
