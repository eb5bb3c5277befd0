# shellcheck shell=sh
# $1 is 0 unless this is an upgrade.
if [ "$1" -eq 0 ]; then
    [ ! -d /run/systemd/system ] || systemctl stop weftd.service 'weftd@*.service' || true
    systemctl --no-reload disable weftd.service weftd@.service || true
fi
