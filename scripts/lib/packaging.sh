# shellcheck shell=bash
# What the scripts that make and install packages share.
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# shellcheck disable=SC2034
version=$(sed -n 's/^project(trace2speedscope VERSION \([0-9.]*\) .*/\1/p' "$root/CMakeLists.txt")
# shellcheck disable=SC2034
summary="Turns profiler traces into speedscope files, flame graphs and reports"

# use_private_apt deb|deb-src [OPTION...]: sets apt_options so that apt reads the system's own archive through lists in
# the current folder. Sources and foreign packages can then be downloaded with no change to the system.
use_private_apt() {
  local list
  mkdir -p lists/partial sources
  for list in /etc/apt/sources.list /etc/apt/sources.list.d/{debian,ubuntu}.sources; do
    [[ ! -f $list ]] || sed -E "s/^Types:.*/Types: $1/; s/^deb /$1 /" "$list" >"sources/${list##*/}"
  done
  apt_options=(-o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$PWD/sources" -o "Dir::State::Lists=$PWD/lists"
    -o "Dir::Cache=$PWD" -o Dir::State::status=/dev/null "${@:2}")
  apt-get -qq "${apt_options[@]}" update
}

# apt_fetch source|download PACKAGE: into the current folder. Some mirrors list security updates that they do not have.
apt_fetch() {
  local oldest
  apt-get -qq "${apt_options[@]}" "$1" "$2" && return
  oldest=$(apt-cache "${apt_options[@]}" madison "$2" | awk '{ print $3 }' | sort -V | head -1)
  echo "Taking $2 $oldest, the oldest that is listed, which may lack security fixes." >&2
  apt-get -qq "${apt_options[@]}" "$1" "$2=$oldest"
}

# copy_notices FOLDER [PACKAGE...]: the licences of a static binary. Debian's copyright files only point to the long
# licences, such as the LGPL, whose text has to travel with the binary too.
copy_notices() {
  local name
  copy_licences "$@"
  for name in /usr/share/common-licenses/*; do
    if grep -rqE "$name([^-0-9]|$)" "$1"; then cp "$name" "$1/"; fi
  done
}
