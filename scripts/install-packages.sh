#!/bin/sh
# Install the Debian packages named, if any. Options for apt-get may come first.
set -eu
[ $# -gt 0 ] || exit 0
if ! command -v apt-get >/dev/null; then
  echo "Please install your system's equivalent of these Debian packages: $*" >&2
  exit 1
fi
echo "Installing system packages: $*"
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
