#!/usr/bin/env bash
# usage: install.sh CMAKE BUILD_FOLDER
# An installed weftd routes with the plugins that were installed beside it.
cmake=$1
build=$(realpath "$2")
source "$(dirname "$(realpath "$0")")/common.sh"

# DESTDIR also catches files with an absolute destination.
DESTDIR=$work/root "$cmake" --install "$build" --prefix /opt/weft >install.log
installed() { find "$work/root" -type f -name "$1" | grep . || fail "$1 was not installed"; }
weftd=$(installed weftd)
weftctl=$(installed weftctl)
plugin=$(installed ftree.so)

touch empty.conf
sweep_once() { timeout 60 "$weftd" --simulate fat-tree:leaves=4,spines=2 -F empty.conf -R ftree -o -f "$work/$1"; }

sweep_once weftd.log >console.log 2>&1 || fail "the installed weftd exited with status $?"
expect 'ftree tables configured on all switches' cat weftd.log
expect 'SUBNET UP' cat weftd.log
expect 'status' "$weftctl" --help

# If this passed, the run above would have used the build folder's plugin.
rm "$plugin"
! sweep_once without-plugin.log >console.log 2>&1 || fail "weftd ran without its installed plugin"
expect 'ftree' cat console.log
