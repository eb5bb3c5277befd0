#!/usr/bin/env bash
# usage: kernel.sh BUILD_FOLDER FABRIC [CATCH_ARGUMENT...]
# Runs the conformance suite on Debian's kernel, whose adapter is node0 of that fabric.
guest_build=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
source "$here/../linux/guest.sh"
source "$here/../linux/stack/adapters.sh"

attach_adapters "$2" node0
guest_run "$here/in_guest.sh" "${@:3}"
