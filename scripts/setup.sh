# shellcheck shell=bash
# Installs what the other scripts need. Source it.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TOOLS=${UPTIER_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/uptier/tools}
CACHE=$(dirname "$TOOLS")

BUILD_PACKAGES=(
  bazel-bootstrap bazel-rules-java bazel-skylib default-jdk-headless esbuild g++ pkgconf
  protobuf-compiler protobuf-compiler-grpc libyaml-cpp-dev
  libabsl-dev libbenchmark-dev libc-ares-dev libcli11-dev libcurl4-openssl-dev libgmock-dev
  libgrpc++-dev libgtest-dev libjemalloc-dev libldns-dev libmicrohttpd-dev libmnl-dev libpq-dev libprotobuf-dev
  libspdlog-dev libsqlite3-dev libssl-dev libsystemd-dev libtomlplusplus-dev prometheus-cpp-dev
  libvarnishapi-dev libxxhash-dev nginx-dev rapidjson-dev trafficserver-dev zlib1g-dev ca-certificates
)

# shellcheck disable=SC2034  # The scripts that source this use it.
LAB_PACKAGES=(
  iproute2 nftables nginx openssl procps python3 tcc trafficserver varnish vde-switch
  vde-wirefilter
)

# shellcheck disable=SC2034  # The scripts that source this use it.
PRODUCT=(
  //cli:uptier //edge/nginx:ngx_http_uptier_module.so //edge/trafficserver:uptier.so
  //edge/varnish:libvmod_uptier.so
)

# Runs a command while no other of these scripts is installing anything.
in_turn() {
  mkdir -p "$TOOLS"
  { flock 9 && "$@" 9>&-; } 9>"$TOOLS/.lock"
}

# Installs those of the named Debian packages that are missing.
need_packages() { in_turn install_packages "$@"; }

install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed for you. You need: $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing missing Debian packages: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2 </dev/null
  # The tests start their own servers, so systemd is not asked to.
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive SYSTEMD_OFFLINE=1 \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# Unpacks the Debian package $1 into $TOOLS/$1. Installing it would start a server.
need_unpacked() { [[ -d $TOOLS/$1 ]] || in_turn unpack_package "$1"; }

unpack_package() (
  echo "Unpacking Debian's $1 into $TOOLS/$1" >&2
  scratch=$(mktemp -d -p "$TOOLS")
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch" || exit
  apt-get download -qq "$1" 2>/dev/null || { apt-get update -qq && apt-get download -qq "$1"; } >&2
  dpkg-deb --extract ./*.deb tree && mv tree "$TOOLS/$1"
)

# Puts programs that Debian lacks on the PATH, from conda-forge. The first argument names the set,
# and the others are its packages. Fails if there is no conda client to install them with.
need_conda_tools() {
  local prefix=$TOOLS/$1 client
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    client=$(command -v micromamba || command -v mamba || command -v conda) || {
      echo "Cannot install $* without micromamba, mamba or conda." >&2
      return 1
    }
    echo "Installing from conda-forge into $prefix: $*" >&2
    rm -rf "$prefix"
    "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "$@" >&2 </dev/null || return 1
    echo "$*" >"$prefix/.packages"
  fi
  PATH=$PATH:$prefix/bin
}

# Installs the npm packages that the folder $1 pins into the folder $2. Other arguments go to npm.
need_npm_packages() { in_turn install_npm_packages "$@"; }

install_npm_packages() {
  local manifest=$1 prefix=$2 mark=$2/node_modules/.installed wanted
  shift 2
  wanted="$(sha256sum <"$manifest/package-lock.json") $*"
  # An install with no arguments has everything.
  [[ -f $mark && $wanted == "$(<"$mark")"* ]] && return
  command -v npm >/dev/null || install_packages npm
  echo "Installing npm packages into $prefix" >&2
  if [[ $manifest != "$prefix" ]]; then mkdir -p "$prefix" && cp "$manifest"/package*.json "$prefix"; fi
  npm ci --prefix "$prefix" --ignore-scripts --no-audit --no-fund "$@" >&2 </dev/null &&
    echo "$wanted" >"$mark"
}

# The dashboard's libraries. Without them, all else still builds.
need_web_libraries() {
  need_npm_packages "$ROOT/web" "$ROOT/web" --omit=dev || echo "The dashboard is left out." >&2
}

# Exports the commit that the file RELEASE names, once, and sets RELEASED to its folder.
need_released_tree() {
  local commit
  commit=$(git -C "$ROOT" rev-parse --verify --quiet "$(<"$ROOT/RELEASE")^{commit}") || {
    echo "The commit in RELEASE is not in this clone. If the clone is shallow, fetch the rest." >&2
    return 1
  }
  RELEASED=$CACHE/release-$commit/tree
  in_turn export_commit "$commit" "$RELEASED"
}

# The folder is moved into place whole, so an interrupted run leaves no half of it.
export_commit() {
  [[ ! -d $2 ]] || return 0
  rm -rf "$2.partial"
  mkdir -p "$2.partial"
  git -C "$ROOT" archive "$1" | tar -x -C "$2.partial" && mv "$2.partial" "$2"
}

# Runs Bazel in the workspace. BAZEL names another binary than Debian's.
run_bazel() {
  if [[ -n ${UPTIER_SANITIZER:-} ]]; then
    set -- --output_base="$CACHE/$UPTIER_SANITIZER-$(cksum <<<"$ROOT" | cut -d ' ' -f 1)" \
      --max_idle_secs=600 "$1" --config="$UPTIER_SANITIZER" "${@:2}"
  fi
  (cd "$ROOT" && "${BAZEL:-bazel}" "$@")
}

# Makes run_bazel use the sanitizer $1, "address" or "thread", and leave the usual build alone.
use_sanitizer() {
  need_packages clang-16 libclang-rt-16-dev llvm-16
  export UPTIER_SANITIZER=$1
}

need_packages "${BUILD_PACKAGES[@]}"
