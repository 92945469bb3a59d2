#!/bin/sh
# Disables the module. The agent then goes back to rendered files, and reloads nginx.
set -e
link=/etc/nginx/modules-enabled/50-mod-http-uptier.conf

if [ "$1" = purge ]; then
  rm -f "$link" "$link.removed"
elif [ "$1" = remove ] && [ -L "$link" ]; then
  mv "$link" "$link.removed"
fi
