#!/usr/bin/env bash
# Runs clang-tidy on one folder's sources, for scripts/lint. It also has Clang check the
# ABSL_GUARDED_BY annotations, which GCC ignores.
#
# A pass is recorded in $TIDY_CACHE, under a hash of everything that clang-tidy would read, and is
# not repeated. A failure is never recorded.
set -euo pipefail

sources=("./$1"/*.cc)
flags=(
  -std=c++20 -I. -isystem "${GENERATED:?}" -DSPDLOG_FMT_EXTERNAL -Wthread-safety
  -isystem /usr/include/dpdk -isystem "/usr/include/$(gcc -dumpmachine)/dpdk" -march=native
  -fno-caret-diagnostics
)
others=()
for source in "${sources[@]:1}"; do others+=(-include "$source"); done

key=$({
  clang-tidy-22 --version
  cat "$0" .clang-tidy
  clang-22 -x c++ -w -M -MT '' "${sources[0]}" "${flags[@]}" "${others[@]}" | tr -d ':\134' | xargs cat
} | sha256sum)
passed=${TIDY_CACHE:?}/${key%% *}

# Most of the time goes on parsing the libraries' headers, so the files are first taken as one unit.
# If that fails, perhaps only because two of them define main, each is checked alone.
[[ -f $passed ]] ||
  clang-tidy-22 --quiet "${sources[0]}" -- "${flags[@]}" "${others[@]}" &>/dev/null ||
  clang-tidy-22 --quiet "${sources[@]}" -- "${flags[@]}"
touch "$passed"
