#!/guest/busybox sh
# shellcheck shell=sh disable=SC2154
# Process 1 of the guest: unpacks the package, and becomes a systemd that starts only its journal and the test.
set -e
# shellcheck source=/dev/null
. /guest/settings
cp -R "$shared"/package/* /

# Whatever else the host would start at boot costs time, and some of it would empty /tmp.
rm -rf /usr/lib/systemd/system/*.wants /usr/lib/systemd/system-generators /usr/lib/systemd/system-environment-generators
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
mkdir -p /etc/systemd/system
cat >/etc/systemd/system/test.service <<END
[Unit]
Wants=systemd-journald.service
After=systemd-journald.service
FailureAction=reboot-immediate

[Service]
ExecStart=/guest/run
END
exec /lib/systemd/systemd --unit=test.service --show-status=no
