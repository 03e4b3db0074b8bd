#!/usr/bin/env bash
# tests/bare_debian.sh ROOT [COMMAND...] runs `./run COMMAND` on a Debian 12 that has only apt, in a clone of the last
# commit. The commands are by default the README's two. It needs root, and makes the system in the folder ROOT.
# A system that is already there is used again, with a new clone.
set -euo pipefail
root=$(realpath -m "${1:?usage: tests/bare_debian.sh ROOT [demo] [test]}")
shift
[ $# -gt 0 ] || set -- demo test
cd "$(dirname "$0")/.."
source cmake/apt.sh
apt_install debootstrap git

made=$root/made-by-bare-debian
if [ ! -e "$made" ]; then
  if [ -e "$root" ]; then
    echo "$root exists, but is not a system that this script finished. Name a new folder." >&2 && exit 2
  fi
  # shellcheck disable=SC2016 # apt fills in the field.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  debootstrap --variant=minbase bookworm "$root" ${mirror:+"$mirror"} >/dev/null
  cp /etc/hosts "$root/etc/hosts"
  touch "$made"
fi

rm -rf "$root/root/limpid"
git clone --quiet . "$root/root/limpid"
for command in "$@"; do
  echo "== ./run $command ($SECONDS s in)"
  # Its own namespaces take /proc and any stray process with them when the command ends.
  unshare --pid --fork --kill-child --mount-proc --root "$root" --wd /root/limpid \
    env -i HOME=/root PATH=/usr/sbin:/usr/bin CMAKE_BUILD_PARALLEL_LEVEL="$jobs" ./run "$command"
done
echo "== Done ($SECONDS s in)"
