#!/usr/bin/env bash
# The Debian packages build, pass lintian, and serve an ordinary user once the build tree is gone.
# Only root in CI installs them; anywhere else they are unpacked into a private root.
source "$(dirname "$0")/common.sh"
needs git man dh dpkg-buildpackage lintian logrotate

build_packages() {
    copy_source weft . ':!tests'
    # Nothing here needs optimisation or debug information, which are slow to make.
    build_in weft env DEB_BUILD_OPTIONS='noautodbgsym noopt' DEB_CXXFLAGS_APPEND=-g0 dpkg-buildpackage --build=binary --no-sign
    move_away weft
    packages=("$work"/weft_*.deb "$work"/weft-dev_*.deb)
    lintian --allow-root --fail-on error "${packages[@]}" || fail "lintian found an error"
}

unpack() {
    local package
    for package in "${packages[@]}"; do dpkg-deb --extract "$package" root; done
    dpkg-deb --control "${packages[0]}" control
    units=$(dirname "$(find "$work/root" -name weftd.service)")
}

check_contents() {
    local shared
    [[ "Weft $(dpkg-deb --field "${packages[0]}" Version)" == "$(root/usr/bin/weftd --version)" ]] ||
        fail "debian/changelog and CMakeLists.txt differ on the version"
    # A file in /etc/weft would take the place of the site's opensm.conf.
    [[ $(find root/etc -not -type d) == root/etc/logrotate.d/00-weft ]] || fail "unexpected files: $(find root/etc)"
    ! grep -E '^[-A-Za-z]+:.*\bopensm\b' control/control || fail "the package depends on or displaces opensm"
    shared=$(find root -not -type d -printf '/%P\n' | grep -xFf <(dpkg-query -L opensm 2>/dev/null) || true)
    [[ -z $shared ]] || fail "opensm has these too: $shared"
}

# asks_of_systemd EXPECTED SCRIPT ARGUMENT...: runs a maintainer script as if under systemd, on stand-ins for its tools.
asks_of_systemd() {
    local asked
    : >calls
    sed "s|/run/systemd/system|$work|" "control/$2" >script
    PATH=$work/stand-ins:$PATH DPKG_ROOT='' sh script "${@:3}"
    asked=$(grep -vE 'daemon-reload|update-state|debian-installed' calls | paste -sd ';' || true)
    [[ $asked == "$1" ]] || fail "'${*:2}' asks for '$asked', not '$1'"
}

check_maintainer_scripts() {
    local tool
    mkdir stand-ins
    for tool in systemctl deb-systemd-invoke deb-systemd-helper; do
        printf '#!/bin/sh\necho "$*" >>"%s"\n[ "$*" != "debian-installed weftd.service" ]\n' "$work/calls" >stand-ins/$tool
    done
    chmod +x stand-ins/*
    asks_of_systemd '' postinst configure ''
    asks_of_systemd '' prerm upgrade 0.2
    asks_of_systemd 'try-restart weftd.service;try-restart weftd@*.service' postinst configure 0.0.1
    asks_of_systemd 'stop weftd.service weftd@*.service' prerm remove
}

# The package's entry, beside one like opensm's, moved to private paths and aimed at this test's weftd alone.
check_log_rotation() {
    local log=$work/logs/opensm.log daemon
    mkdir logs logrotate.d
    touch empty.conf
    root/usr/bin/weftd --simulate $fabric -F empty.conf -f "$log" >daemon.log 2>&1 &
    daemon=$!
    eventually grep -qs 'SUBNET UP' "$log"

    sed "s|/var/log|$work/logs|; s|/usr/s\?bin/|$work/root&|g; s|--exec|--pid $daemon &|" root/etc/logrotate.d/00-weft \
        >logrotate.d/00-weft
    printf '%s {\nweekly\n}\n' "$work/logs/opensm*.log" >logrotate.d/opensm
    echo "include $work/logrotate.d" >logrotate.conf
    logrotate --force --state logrotate.state logrotate.conf || fail "logrotate exited with status $?"
    expect 'SUBNET UP' cat "$log.1"
    eventually test -e "$log"
    kill "$daemon"
    wait "$daemon" || fail "weftd exited with status $?"
}

purge_and_clean_up() {
    local status=$?
    set +e
    dpkg --purge weft weft-dev >>dpkg.log || status=1
    (exit "$status")
    clean_up
    exit "$status"
}

check_real_installation() {
    trap purge_and_clean_up EXIT
    # Container images often have dpkg leave out man pages and docs.
    dpkg --path-include='/usr/share/*' --install "${packages[@]}" >dpkg.log 2>&1 || fail "dpkg could not install them"
    [[ -z $(find /etc/systemd -name 'weftd*') ]] || fail "installing has enabled weftd"
    check_installation /usr "${units#"$work/root"}" /usr
}

build_packages
unpack
check_contents
check_maintainer_scripts
check_log_rotation
if [[ $EUID == 0 && ${CI:-} == true && ! -e /usr/bin/weftd ]]; then
    check_real_installation
else
    check_installation "$work/root/usr" "$units" /usr
fi
