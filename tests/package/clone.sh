#!/usr/bin/env bash
# A clone, built and installed to a prefix, serves an ordinary user once the clone is gone.
source "$(dirname "$0")/common.sh"
needs git man

copy_source origin
git -C origin init -q
git -C origin add --all
git -C origin -c user.name=Test -c user.email=test@example.org -c commit.gpgsign=false commit -qm Source
git clone -q "file://$work/origin" clone

# The folder and the options are those of `tools/dev build`, whose objects are in ccache.
build_in clone cmake -S . -B build -G Ninja -DBUILD_TESTING=OFF
build_in clone cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"

# DESTDIR catches files with an absolute destination, before they can reach the system.
build_in clone env DESTDIR="$work/staged" cmake --install build --prefix /opt/weft
strays=$(find staged -not -type d -not -path 'staged/opt/weft/*')
[[ -z $strays ]] || fail "installed outside the prefix: $strays"

build_in clone cmake --install build --prefix "$work/prefix"
move_away clone
check_installation "$work/prefix" "$work/prefix/lib/systemd/system" "$work/prefix"

# If this passed, the runs above would have used some other folder's plugin.
rm "$(plugin_folder)/ftree.so"
! sweep_once -R ftree >console.log 2>&1 || fail "weftd ran without its installed plugin"
expect 'ftree' cat console.log
