#!/usr/bin/env bash
# Writes the VMOD's generated files into the folder $2, given uptier.vcc as $1.
set -euo pipefail
interface=$(realpath "$1")
mkdir -p "$2"
cd "$2"

/usr/bin/python3 /usr/share/varnish/vmodtool.py --strict -o vcc_if "$interface"
rm -f vmod_uptier*.rst
# The glue includes the config.h of an autoconf project, and needs nothing from it.
sed -i '/"config.h"/d' vcc_if.c

# Varnish's header names two enums that it has not defined, which only C allows.
sed -E 's/typedef enum req_fsm_nxt/typedef int/; s/enum vfp_status/int/
        s|"cache.h"|<cache/cache.h>|; 1i #pragma GCC system_header' \
  /usr/include/varnish/cache/cache_varnishd.h >cache_varnishd.h
