# shellcheck shell=bash
# What the scripts share: the project's root, installing packages, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cores=$(getconf _NPROCESSORS_ONLN)

as_root() {
  if [[ $EUID == 0 ]]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "Cannot run '$*' without root or sudo." >&2
    return 1
  fi
}

has_header() {
  echo "#if !__has_include(<$1>)"$'\n#error\n#endif' | "${CXX:-c++}" -std=c++17 -x c++ -E - >/dev/null 2>&1
}

# Whether what a Debian package provides is here, however it was installed.
is_present() {
  case $1 in
    g++) command -v "${CXX:-c++}" ;;
    ninja-build) command -v ninja ;;
    libcli11-dev) has_header CLI/App.hpp ;;
    libexpat1-dev) has_header expat.h ;;
    rapidjson-dev) has_header rapidjson/reader.h ;;
    libdw-dev) has_header elfutils/libdw.h || [[ $OSTYPE == darwin* ]] ;;
    libfmt-dev) has_header fmt/core.h ;;
    liblzma-dev) has_header lzma.h || [[ $OSTYPE == darwin* ]] ;;
    libprotozero-dev) has_header protozero/pbf_builder.hpp ;;
    libre2-dev) has_header re2/re2.h ;;
    libtomlplusplus-dev) has_header toml++/toml.h ;;
    libutfcpp-dev) has_header utf8/unchecked.h || has_header utf8cpp/utf8/unchecked.h ;;
    libxxhash-dev) has_header xxhash.h ;;
    libzstd-dev) has_header zstd.h ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    zlib1g-dev) has_header zlib.h ;;
    catch2) has_header catch2/catch.hpp || has_header catch2/catch_all.hpp ;;
    *) command -v "$1" || dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep 'ok installed' ;;
  esac >/dev/null
}

# Takes Debian's names for packages, and installs those that are missing.
need() {
  local package missing=()
  for package; do
    is_present "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "Missing, by their Debian names: ${missing[*]}" >&2
    echo "Install them with your package manager and run this again. third_party/README.md says what each is." >&2
    return 1
  fi
  echo "Installing ${missing[*]}" >&2
  # One unreachable source must not stop an install that the others can serve.
  as_root apt-get update -qq </dev/null >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

need_build_tools() {
  need g++ cmake make pkg-config libcli11-dev libdw-dev libexpat1-dev libfmt-dev liblzma-dev \
    libprotozero-dev libre2-dev libtomlplusplus-dev libutfcpp-dev libxxhash-dev libzstd-dev nlohmann-json3-dev \
    rapidjson-dev zlib1g-dev "$@"
}

# build PRESET [TARGET...]: quiet unless it fails.
build() {
  local preset=$1 log
  shift
  if ! log=$(cd "$root" && cmake --preset "$preset" 2>&1 && cmake --build --preset "$preset" -j "$cores" ${1:+--target "$@"} 2>&1); then
    echo "$log" >&2
    return 1
  fi </dev/null
}

# build_dotnet_workload FOLDER [NAME]: builds a .NET program of tests/workloads into that folder.
build_dotnet_workload() {
  DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 dotnet build "$root/tests/workloads/${2:-dotnet}" -c Release -v quiet \
    --disable-build-servers --artifacts-path "$1/artifacts" -o "$1" >&2
}

# Installs the viewer, the browser's driver and the linters for JavaScript.
need_node_modules() {
  command -v npm >/dev/null || need nodejs npm
  (cd "$root/tests/browser" && { npm ls >/dev/null 2>&1 || npm install --no-audit --no-fund --no-package-lock >&2; })
}

# copy_licences FOLDER [PACKAGE...]: those of the libraries inside a static binary. Slim images leave documents out,
# and then they are taken from the package itself.
copy_licences() {
  local folder=$1 package scratch
  shift
  mkdir -p "$folder"
  for package in libcli11-dev libexpat1 libfmt-dev libprotozero-dev libre2-dev libtomlplusplus-dev \
    libutfcpp-dev libxxhash-dev libzstd-dev nlohmann-json3-dev rapidjson-dev zlib1g "$@"; do
    cp "/usr/share/doc/$package/copyright" "$folder/$package" 2>/dev/null && continue
    scratch=$(mktemp -d)
    (cd "$scratch" && apt-get download -qq "$package" && dpkg-deb -x ./*.deb . && cp "usr/share/doc/$package/copyright" "$folder/$package")
    rm -rf "$scratch"
  done
}
