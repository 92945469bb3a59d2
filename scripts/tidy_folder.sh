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
  -isystem /usr/include/varnish
  -isystem/usr/share/nginx/src/src/{core,event,event/modules,http,http/modules,http/v2,os/unix}
  -fno-caret-diagnostics
  -fdelayed-template-parsing # RapidJSON 1.1.0 has an unused template that does not compile.
)

# Checks the files as one unit, since most of the time goes on parsing the libraries' headers.
check() {
  local first=$1 others=() source key
  for source in "${@:2}"; do others+=(-include "$source"); done
  key=$({
    clang-tidy-22 --version
    cat "$0" .clang-tidy
    clang-22 -x c++ -w -M -MT '' "$first" "${flags[@]}" "${others[@]}" | tr -d ':\134' | xargs cat
  } | sha256sum)
  local passed=${TIDY_CACHE:?}/${key%% *}
  [[ -f $passed ]] || clang-tidy-22 --quiet "$first" -- "${flags[@]}" "${others[@]}" || return
  touch "$passed"
}

if grep -qs '^folder_' "$1/BUILD.bazel"; then
  check "${sources[@]}"
else
  # Each of the folder's files is a program of its own.
  status=0
  for source in "${sources[@]}"; do check "$source" || status=1; done
  exit "$status"
fi
