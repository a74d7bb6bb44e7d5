#!/usr/bin/env bash
# check.sh EXECUTABLE SOURCE is CTest's test of a lesson. It fails unless every claim holds, the
# output fits 100 columns, and each folder/file, function() and breakpoint that it names exists.
set -euo pipefail
export LC_ALL=C

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
status=0
output=$(GRADUS_STRICT=1 "$1" </dev/null) || status=$?
printf '%s\n' "$output"
[[ $status == 0 ]] || exit "$status"

problem() {
  echo "problem: $*"
  status=1
}
named() { grep -oE "$1" <<<"$output" | sort -u; }

grep -q '^✓' <<<"$output" || problem "the lesson checks no claim"
grep -q '^Read next' <<<"$output" || problem "the lesson does not end with finish()"

# Without UTF-8's continuation bytes, a byte is a column.
for line in $(tr -d '\200-\277' <<<"$output" | awk 'length > 100 { print NR }'); do
  problem "line $line of the output is wider than 100 columns"
done

for path in $(named '(autograd|nn|text|transformer|tutorials|cli|bench|tests|docs)/[A-Za-z0-9_/.]*'); do
  # A file that the learner is told to create has "mine" in its name.
  [[ -e $root/${path%.} || $path == *mine* ]] || problem "there is no file ${path%.}"
done

# The code of the lesson and of the library, without raw strings, strings and comments.
code=$({
  sed -e '/R"(.*)"/d' -e '/R"(/,/)"/d' "$2"
  cat "$root"/tutorials/kit/*.hpp
  find "$root"/{autograd,nn,text,transformer} -name '*.[ch]pp' -exec cat {} +
} | sed -e 's/"[^"]*"//g' -e 's|//.*||')
for name in $(named '[A-Za-z_][A-Za-z0-9_]*\(\)' | tr -d '()') \
  $(sed -n 's/^Breakpoint *break .*[ :]\([A-Za-z_][A-Za-z0-9_]*\).*/\1/p
            s/^Breakpoint *break \([A-Za-z_][A-Za-z0-9_]*\)$/\1/p' <<<"$output"); do
  grep -qE "(^|[^A-Za-z0-9_])$name\(" <<<"$code" || problem "there is no function $name"
done
exit "$status"
