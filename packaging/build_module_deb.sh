#!/usr/bin/env bash
# Packs the module $1, as version $2, into a .deb in the folder $3, and prints its path. It depends on
# the cache whose headers are installed, since no other would load it. Run it from the root.
set -euo pipefail
# shellcheck source=packaging/deb.sh
source packaging/deb.sh

if [[ $1 == *ngx_http* ]]; then
  package=libnginx-mod-http-uptier cache=nginx
  file=usr/lib/nginx/modules/ngx_http_uptier_module.so
  abi=$(sed -n 's/^nginx:abi=//p' /usr/share/nginx/src/debian/libnginx-mod.abisubstvars)
  echo "load_module modules/${file##*/};" | put usr/share/nginx/modules-available/mod-http-uptier.conf
  for script in postinst postrm; do put "DEBIAN/$script" 0755 <"packaging/nginx_$script.sh"; done
elif [[ ${1##*/} == uptier.so ]]; then
  package=trafficserver-plugin-uptier cache="Traffic Server"
  file=usr/lib/trafficserver/modules/uptier.so
  # Traffic Server keeps its plugins' ABI within a major version.
  built_for=$(dpkg-query -W -f '${source:Upstream-Version}' trafficserver-dev)
  abi="trafficserver (>= $built_for), trafficserver (<< $((${built_for%%.*} + 1))~)"
  put DEBIAN/postrm 0755 <packaging/trafficserver_postrm.sh
else
  package=varnish-vmod-uptier cache=Varnish
  file=$(pkg-config --variable=vmoddir varnishapi)/libvmod_uptier.so
  abi=varnishabi-strict-$(sed -En 's/.*VMOD_ABI_Version.* ([0-9a-f]+)"/\1/p' /usr/include/varnish/vmod_abi.h)
fi
put "$file" <"$1"
strip "$tree/$file"

libraries=$(libraries_of "$file")
pack "$package" "$2" "$(realpath "$3")" <<END
Depends: $abi, $libraries
Recommends: uptier
Description: uptier's module for $cache
 Lets $cache follow uptier's routes and purges with no reload.
END
