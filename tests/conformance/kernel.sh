#!/usr/bin/env bash
# usage: kernel.sh BUILD_FOLDER
# Runs the conformance suite on Debian's kernel, with ib_umad over soft-RoCE.
guest_build=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
source "$here/../linux/guest.sh"

command -v rdma >/dev/null || cannot_set_up "rdma is missing"
guest_modules+=(crc32_generic dummy ib_umad rdma_rxe)
guest_run "$here/in_guest.sh"
