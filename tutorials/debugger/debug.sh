#!/usr/bin/env bash
# Builds a program for debugging, and opens gdb or lldb on it with the kit loaded.
# Keep it valid for bash 3.2 (macOS).
set -euo pipefail

kit=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=${kit%/*/*}

usage() {
  cat <<'END'
./run debug WHAT [--gdb|--lldb] [ARGUMENT...]

WHAT is a lesson (its name or number), an exercise, a .cpp file of yours, or a built program.
The program runs up to main(). With ARGUMENTs, which go to the debugger, it is yours to start.
--build-only builds it, links it as build/debug/bin/debugged, and stops.
docs/debugging.md walks through a run.
END
}

refuse() { printf '%s\n' "$*" >&2 && exit 2; }

# Sets `program` to the executable for $1, and builds it.
build() {
  local target source
  if [[ $1 == */* || ! -f $root/run ]] && [[ $1 != *.cpp && -f $1 && -x $1 ]]; then
    program=$1 && return
  fi
  [[ -f $root/run ]] || refuse "$1 is not a program. Build yours with -g -O0, and give its path."
  [[ -d $root/build/debug ]] || echo "Building for debugging. The first time takes a minute." >&2

  if [[ $1 == *.cpp && -f $1 ]]; then
    source=$(cd "$(dirname "$1")" && pwd)/${1##*/}
  elif [[ $1 == */* ]]; then
    refuse "There is no .cpp file or program at $1."
  fi
  if [[ -n ${source:-} && $source != "$root"/tutorials/exercises/* && ${source%/*} != "$root/tutorials" ]]; then
    target=your_program
    [[ -f $root/build/debug/build.ninja ]] || "$root/run" build debug gradus
    if ! grep -qxF "GRADUS_PROGRAM:FILEPATH=$source" "$root/build/debug/CMakeCache.txt"; then
      cmake "-DGRADUS_PROGRAM:FILEPATH=$source" "$root/build/debug" >/dev/null
    fi
  elif ! target=$("$root/tutorials/lesson.sh" --target "$1" 2>/dev/null) &&
    ! target=$("$root/tutorials/exercises/exercise.sh" --target "$1" 2>/dev/null); then
    refuse "There is no lesson or exercise \"$1\". ./run lesson lists the lessons."
  fi
  "$root/run" build debug "$target"
  program=$root/build/debug/bin/$target
}

# Debian's plain lldb cannot run Python, so a numbered one comes first.
find_lldb() {
  local name
  for name in lldb-{30..16} lldb; do
    if command -v "$name"; then return; fi
  done
  return 1
}

case ${1:-} in
  -h | --help) usage && exit ;;
  "") usage >&2 && exit 2 ;;
esac

what="" choice=gdb arguments=()
command -v gdb >/dev/null || choice=lldb
for argument in "$@"; do
  case $argument in
    --gdb | --lldb | --build-only) choice=${argument#--} ;;
    *) if [[ -z $what ]]; then what=$argument; else arguments+=("$argument"); fi ;;
  esac
done
[[ -n $what ]] || refuse "Say what to debug, as in: ./run debug attention"
case $choice in
  gdb) debugger=$(command -v gdb) || refuse "gdb is not installed." ;;
  lldb) debugger=$(find_lldb) || refuse "Install gdb or lldb (on Debian, lldb-19) first." ;;
esac

build "$what"

export GRADUS_THREADS=1 OPENBLAS_NUM_THREADS=1 GRADUS_PAUSE=no PYTHONDONTWRITEBYTECODE=1
if [[ ${#arguments[@]} == 0 && $choice != build-only ]]; then
  echo "Try: break NAME, continue, next, step, print X. Type gradus for the added commands." >&2
fi
case $choice in
  gdb)
    [[ ${#arguments[@]} != 0 ]] || arguments=(-ex start)
    exec "$debugger" -q -iex "set debuginfod enabled off" -x "$kit/gradus_gdb.py" "$program" \
      "${arguments[@]}"
    ;;
  lldb)
    [[ ${#arguments[@]} != 0 ]] || arguments=(-o "tbreak main" -o run)
    exec "$debugger" -O "command script import \"$kit/gradus_lldb.py\"" "$program" "${arguments[@]}"
    ;;
  build-only)
    ln -sf "$program" "$root/build/debug/bin/debugged"
    ;;
esac
