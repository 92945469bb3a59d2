#!/usr/bin/env bash
# Writes the two headers that nginx's source tree $1 generates into the folder $2.
set -euo pipefail
objs=$(mktemp -d)
trap 'rm -rf "$objs"' EXIT

# With --with-compat, nginx's structures are the same whichever other options it was built with.
(cd "$1" && sh ./configure --builddir="$objs" --with-compat --with-http_ssl_module \
  --with-http_v2_module --with-threads >"$objs/log") || { cat "$objs/log" >&2 && exit 1; }
cp "$objs"/ngx_auto_{config,headers}.h "$2"
