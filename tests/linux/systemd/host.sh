#!/usr/bin/env bash
# usage: host.sh BUILD_FOLDER CMAKE
# Boots systemd in a guest that has the package's files and two adapters on one subnet, and runs units.sh there.
guest_build=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
source "$here/../guest.sh"
source "$here/../stack/adapters.sh"

for program in /lib/systemd/systemd /bin/kill logrotate sminfo; do
    command -v "$program" >/dev/null || cannot_set_up "$program is missing"
done

for part in daemon tools/weftctl plugins; do
    DESTDIR=$shared/package "$2" --install "$guest_build/$part" --prefix /usr >>install.log
done
# Installing these would write them in the build folder first, where other tests do so for their own prefix.
"$2" -DUNITS="$shared/package/usr/lib/systemd/system" -DPROGRAMS=/usr/bin -P "$here/../../../systemd/write_units.cmake"
install -D -m 644 "$here/../../../debian/weft.00-weft.logrotate" "$shared/package/etc/logrotate.d/00-weft"

attach_adapters fat-tree:leaves=2,spines=2,hosts=1 node0 node1
guest_init=$here/boot.sh
guest_run "$here/units.sh"
