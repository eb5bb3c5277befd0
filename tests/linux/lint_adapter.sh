#!/usr/bin/env bash
# Runs clang-tidy on the guest's adapter. Kbuild compiles it, so it is not in compile_commands.json.
# shellcheck source=guest.sh
source "$(dirname "$(realpath "$0")")/guest.sh"

prepare_kernel
common=("$kernel"/headers/usr/src/linux-headers-*-common)
generated=$kernel/headers/usr/src/linux-headers-$(<"$kernel/release")
flags=(-std=gnu11 -nostdinc -D__KERNEL__ -DMODULE -DCC_USING_FENTRY '-DKBUILD_MODNAME="weft_hca"')
for kind in '' /uapi; do
    flags+=(-isystem "${common[0]}/arch/x86/include$kind" -isystem "$generated/arch/x86/include/generated$kind")
    flags+=(-isystem "${common[0]}/include$kind" -isystem "$generated/include${kind:+/generated$kind}")
done
for header in compiler-version kconfig compiler_types; do flags+=(-include "linux/$header.h"); done
printf '%s\0' "$linux_tests"/adapter/*.c | xargs -0 -P "$(nproc)" -I {} clang-tidy-22 --quiet {} -- "${flags[@]}"
