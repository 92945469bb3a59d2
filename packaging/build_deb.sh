#!/usr/bin/env bash
# Packs the binary $1 into a .deb in the folder $2, and prints its path. Run it from the root.
set -euo pipefail
# shellcheck source=packaging/deb.sh
source packaging/deb.sh
binary=$(realpath "$1") out=$(realpath "$2")
version=$("$binary" --version | cut -d ' ' -f 2)

put usr/bin/uptier 0755 <"$binary"
strip "$tree/usr/bin/uptier"
"$binary" manual | gzip -9n | put usr/share/man/man1/uptier.1.gz
"$binary" completion | put usr/share/bash-completion/completions/uptier
for unit in packaging/*.service; do put "lib/systemd/system/${unit##*/}" <"$unit"; done
for file in proto/uptier/v1/*.proto; do put "usr/share/uptier/$file" <"$file"; done
put usr/share/uptier/alerts.yml <packaging/alerts.yml
find -L README.md docs examples/*.toml examples/synthetic -type f | while read -r file; do
  put "usr/share/doc/uptier/$file" <"$file"
done

for package in libcli11-dev libtomlplusplus-dev rapidjson-dev; do
  put "usr/share/doc/uptier/licences/$package" <"/usr/share/doc/$package/copyright"
done
for library in d3-array d3-geo internmap preact topojson-client world-atlas; do
  put "usr/share/doc/uptier/licences/$library" <"web/node_modules/$library/LICENSE"
done

# The example's synthetic files must not find their way into production.
sed -E 's|^pops = "synthetic/|pops = "|; s|^([a-z]+ = \[?")synthetic/|#\1|' examples/uptier.toml |
  put etc/uptier/uptier.toml
put etc/uptier/agent.toml <examples/agent.toml
printf '/etc/uptier/%s.toml\n' agent uptier | put DEBIAN/conffiles
for script in postinst prerm; do put "DEBIAN/$script" 0755 <"packaging/$script.sh"; done

libraries=$(libraries_of usr/bin/uptier)
pack uptier "$version" "$out" <<END
Depends: adduser, ca-certificates, $libraries
Suggests: libnginx-mod-http-uptier | varnish-vmod-uptier | trafficserver-plugin-uptier, postgresql
Description: chooses the upper tiers of a CDN
 Tells each edge which PoP to send a cache miss to, from the clouds' IP ranges
 and from latency probes. Its agent steers nginx, Varnish or Traffic Server.
END
