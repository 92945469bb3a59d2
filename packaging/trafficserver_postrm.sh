#!/bin/sh
# plugin.config belongs to Traffic Server's own package, so it is left for the operator to edit.
set -e
file=/etc/trafficserver/plugin.config

if [ "$1" = remove ] && grep -qs '^[^#]*uptier\.so' "$file"; then
  echo "Take uptier.so out of $file, or Traffic Server will not start again." >&2
fi
