# shellcheck shell=bash
# What the scripts that build a .deb share. Source it, fill $tree with `put`, and call `pack`.

umask 022
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tree=$scratch/tree

# Installs standard input at the path $1.
put() { install -D -m "${2:-0644}" /dev/stdin "$tree/$1"; }

# Prints the packages of the libraries that the file at the path $1 needs.
libraries_of() {
  local found
  # dpkg-shlibdeps insists on a source package's folder.
  install -D /dev/null "$scratch/debian/control"
  found=$(cd "$scratch" && dpkg-shlibdeps -O --warnings=0 "tree/$1")
  echo "${found#*=}"
}

# Builds the package $1 of version $2 in the folder $3, and prints its path. Standard input has the
# rest of its control file.
pack() {
  local architecture size
  architecture=$(dpkg --print-architecture)
  size=$(du -sk "$tree" | cut -f 1)
  cat LICENSE NOTICES.md | put "usr/share/doc/$1/copyright"
  put DEBIAN/control <<END
Package: $1
Version: $2
Architecture: $architecture
Maintainer: The uptier authors
Section: net
Priority: optional
Installed-Size: $size
$(cat)
END
  dpkg-deb --root-owner-group -Zgzip --build "$tree" "$3/$1_$2_$architecture.deb" >&2
  echo "$3/$1_$2_$architecture.deb"
}
