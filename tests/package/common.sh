# shellcheck shell=bash
# What every way of installing Weft has to deliver.
here=$(dirname "$(realpath "$0")")
project=$(realpath "$here/../..")
# shellcheck source=../interop/common.sh
source "$here/../interop/common.sh"

PATH=$PATH:/usr/sbin:/sbin
unset WEFT_SIM_DIR DESTDIR
umask 022
chmod 755 "$work"
touch test.log

readonly fabric=fat-tree:leaves=4,spines=2

skip() {
    [[ ${CI:-} != true ]] || fail "$*"
    echo "SKIPPED: $*"
    exit 77
}

needs() {
    local program
    for program; do command -v "$program" >/dev/null || skip "$program is missing"; done
}

# copy_source FOLDER [PATHSPEC...]: the files that git tracks, with any changes that are not yet committed.
copy_source() {
    git -C "$project" rev-parse 2>/dev/null || skip "$project is not a git checkout"
    mkdir -p "$1"
    git -C "$project" ls-files -z -- "${@:2}" | tar -C "$project" --null --ignore-failed-read -T - -c | tar -C "$1" -x
}

# build_in FOLDER COMMAND...: ccache finds the same objects wherever FOLDER is, even if debhelper replaces HOME.
build_in() {
    (
        cd "$1" || exit
        if command -v ccache >/dev/null; then
            CCACHE_DIR=$(ccache --get-config cache_dir)
            export CCACHE_DIR CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_STATSLOG=$work/ccache.stats
        fi
        "${@:2}"
    ) >>build.log 2>&1 || fail "status $? from: ${*:2}"
}

# Nothing that was installed may depend on the folder that it was built in.
move_away() {
    mkdir -m 700 away
    mv "$1" away
    [[ ! -e ccache.stats ]] ||
        echo "ccache: $(grep -c cache_hit ccache.stats) hits, $(grep -cx cache_miss ccache.stats) misses"
}

# use_installation PREFIX: `as_user` finds its programs first, and runs them in a folder of an ordinary user's.
use_installation() {
    prefix=$1
    home=$work/home
    local pc
    pc=$(find "$prefix"/lib* -maxdepth 3 -path '*/pkgconfig/weft.pc' -print -quit)
    [[ $pc ]] || fail "weft.pc was not installed"
    user=(env -i -C "$home" "PATH=$prefix/bin:/usr/bin:/bin:/usr/sbin" "HOME=$home" "TMPDIR=$home"
        "PKG_CONFIG_PATH=${pc%/*}")
    mkdir "$home"
    touch "$home/empty.conf"
    if ((EUID == 0)); then
        chown nobody "$home"
        user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "${user[@]}")
    fi
}

as_user() { timeout 200 "${user[@]}" "$@"; }
plugin_folder() { as_user pkg-config --variable=plugindir weft; }
sweep_once() { as_user weftd --simulate $fabric -F empty.conf -o -f stdout "$@"; }

check_fabric() {
    local engine simulation=(as_user weft-sim run "$fabric" --manager-arg=-Fempty.conf --)
    expect 'ftree tables configured on all switches' sweep_once -R ftree
    grep -q 'SUBNET UP' last-output.log || fail "the subnet did not come up"

    expect 'SMINFO_MASTER' "${simulation[@]}" sminfo
    expect 'dlid\.+2$' "${simulation[@]}" saquery --src-to-dst 1:2
    expect '^State +master' "${simulation[@]}" weftctl status

    for engine in "$project"/plugins/*/; do
        [[ -f $(plugin_folder)/$(basename "$engine").so ]] || fail "the engine in $engine was not installed"
    done
}

check_example_engine() {
    local flags
    read -ra flags < <(as_user pkg-config --cflags weft)
    as_user cc "${flags[@]}" -shared -fPIC -o spanning_tree.so "$prefix/share/doc/weft/examples/engine/spanning_tree.c"
    expect 'spanning_tree tables configured on all switches' sweep_once --plugin_directory "$home" -R spanning_tree
}

# documents PROGRAM [COMMAND]: the man page has every flag of the help text.
documents() {
    local flag flags
    as_user env MANWIDTH=300 man --no-hyphenation -M "$prefix/share/man" "$1" >page.txt
    flags=$(as_user "$@" --help | grep -oE -- '--[a-z][-a-z0-9_]+')
    for flag in $flags; do
        grep -qE -- "$flag\b" page.txt || fail "the man page of $1 lacks $flag"
    done
}

check_man_pages() {
    documents weftd
    documents weft-sim
    expect '^ +power-off NODE' cat page.txt
    documents weftctl
    documents weftctl route
    expect '^ +path .*FROM TO' cat page.txt
}

# completes EXPECTED WORD...: what the Tab key offers after the last word.
completes() {
    local offered
    # shellcheck disable=SC2016
    offered=$(as_user bash -c 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _weft_complete "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"' \
        "$prefix/share/bash-completion/completions/$2" "${@:2}")
    [[ $offered == "$1" ]] || fail "'${*:2}' completes to '$offered', not '$1'"
}

check_completion() {
    completes --routing_engine weftd --once --routing_e
    completes reroute weftctl --json rer
    completes --topology weftctl route --topo
    completes '' weftctl status --topo
    completes '' weftctl --socket rer
    completes '' weftctl -g rer
    completes '' weftctl path rer
    completes serve weft-sim ser
    completes 'power-off power-on' weft-sim power
    completes --manager-on weft-sim run pair --manager-o
    completes '' weft-sim run pair -- ls --manager-o
}

# check_installation PREFIX UNIT_FOLDER FINAL_PREFIX: the files are in PREFIX, and meant for FINAL_PREFIX.
check_installation() {
    local unit
    use_installation "$1"
    check_fabric
    check_example_engine
    check_man_pages
    check_completion
    for unit in weftd.service weftd@.service; do expect "^ExecStart=\"$3/bin/weftd\"" cat "$2/$unit"; done
    [[ -f $1/share/doc/weft/weft.yaml && -f $1/share/doc/weft/docs/service.md ]] || fail "the docs are missing"
}
