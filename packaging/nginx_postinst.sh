#!/bin/sh
# Enables the module on a first install, as Debian's own modules do. The agent reloads nginx.
set -e
link=/etc/nginx/modules-enabled/50-mod-http-uptier.conf
[ "$1" = configure ] || exit 0

if [ -L "$link.removed" ]; then
  mv "$link.removed" "$link"
elif [ -z "$2" ]; then
  ln -sf /usr/share/nginx/modules-available/mod-http-uptier.conf "$link"
fi
