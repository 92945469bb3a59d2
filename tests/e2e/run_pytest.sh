#!/usr/bin/env bash
# Runs one file of end-to-end tests under Bazel, with Debian's Python and pytest.
set -uo pipefail
export PYTHONDONTWRITEBYTECODE=1

# A sanitizer's report fails the file, even from a process that a test kills or expects to fail.
# nginx's workers are another user, and must be able to write one.
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
chmod 1777 "$folder"
reports=$folder/sanitizer
for options in ASAN_OPTIONS TSAN_OPTIONS UBSAN_OPTIONS; do
  export "$options=${!options:-}:log_path=$reports"
done

/usr/bin/python3 -m pytest -p no:cacheprovider -ra -s --tb=short \
  --basetemp="$TEST_TMPDIR/pytest" --junitxml="$XML_OUTPUT_FILE" "$@"
status=$?
compgen -G "$reports.*" >/dev/null && cat "$reports".* && exit 1
exit "$status"
