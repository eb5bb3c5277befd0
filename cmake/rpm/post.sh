# shellcheck shell=sh
# Nothing is enabled or started. An upgrade, where $1 is above 1, restarts what is running.
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || true
    [ "$1" -eq 1 ] || systemctl try-restart weftd.service 'weftd@*.service' || true
fi
