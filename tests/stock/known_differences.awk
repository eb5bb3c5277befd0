# Leaves out of sa_probe's lines where Weft means to differ from OpenSM. docs/administration.md has the same list.
# A line is `TYPE/LABEL OUTCOME`, or `TYPE/LABEL HEX` for a record. `manager` says whose answers these are.

function bytes(first, count) { return substr($2, 2 * first + 1, 2 * count) }
function put(first, text) { $2 = substr($2, 1, 2 * first) text substr($2, 2 * first + length(text) + 1) }
function hide(first, count,    blanks) {
    while (count-- > 0) blanks = blanks "--"
    put(first, blanks)
}
function is_empty_block() { return bytes(8, 64) ~ /^0+$/ }

{
    is_record = $2 ~ /^[0-9a-f]+$/
    opensm = manager == "opensm"
}

# What the rules below need to know of the fabric. These answers come first.
is_record && $1 == "Node/trusted" && bytes(6, 1) == "02" { is_switch[bytes(0, 2)] = 1 }
is_record && $1 == "Node/port-guid/get" && policy == "partitions" { limited_everywhere = bytes(0, 2) }
is_record && $1 == "Link/all/table" && is_switch[bytes(0, 2)] && is_switch[bytes(4, 2)] { is_trunk[bytes(0, 3)] = 1 }

# An unknown attribute or method is refused.
!opensm && $1 ~ /^(Node\/set|Node\/delete|Unknown\/get)$/ && $2 ~ /status=0x000c/ { $2 = "silence" }

# Multicast service records are not advertised, and XDR is.
opensm && is_record && $1 ~ /^ClassPortInfo\// { sub(/^010226020016b/, "0102260203169", $2) }

# ActCount is 0.
opensm && is_record && $1 ~ /^SMInfo\// { put(20, "00000000") }

# MulticastFDBTop covers configured groups that have no member yet.
is_record && $1 ~ /^SwitchInfo\// { hide(22, 2) }

# LinearFDBTop is above the highest LID.
is_record && $1 ~ /^SwitchInfo\// { hide(10, 2) }

# A switch's port 0 has more VLs, and no error thresholds.
is_record && $1 ~ /^SL2VL\// && is_switch[bytes(0, 2)] && bytes(3, 1) == "00" { hide(8, 8) }
is_record && $1 ~ /^VLArb\// && bytes(2, 2) ~ /^000[13]$/ { hide(8, 64) }
is_record && $1 ~ /^PortInfo\// && bytes(2, 1) == "00" { hide(47, 1); hide(57, 1) }

# Empty blocks.
opensm && is_record && $1 ~ /^(GUIDInfo|PKeyTable)\/(all|trusted)\/table/ && is_empty_block() { next }
opensm && is_record && $1 ~ /^VLArb\// && bytes(3, 1) ~ /0[24]/ && is_empty_block() { next }

# P_Key tables: block numbers in network order, and none for ports between switches.
opensm && is_record && $1 ~ /^PKeyTable\// {
    if (is_trunk[bytes(0, 2) bytes(4, 1)]) next
    put(2, bytes(3, 1) bytes(2, 1))
}

# A host that is a full member nowhere has a link, and any limited member has a path to itself.
!opensm && is_record && $1 ~ /^Link\// && (bytes(0, 2) == limited_everywhere || bytes(4, 2) == limited_everywhere) { next }
!opensm && is_record && $1 == "Path/all" && bytes(40, 4) == limited_everywhere limited_everywhere { next }
!opensm && policy == "partitions" && $1 ~ /^Path\/limited-loopback\// {
    if (is_record) next
    if ($1 ~ /get$/) sub(/0x0000$/, "0x0300", $2)
}

# The ServiceID comes back.
!opensm && is_record && $1 ~ /^Path\/rdma-cm-/ { sub(/^0000000001061234/, "0000000000000000", $2) }

# The selector "best" needs no valid value.
!opensm && $1 ~ /^Path\/(mtu-3-9|rate-3-60)$/ {
    if (is_record) next
    sub(/0x0000$/, "0x0200", $2)
}

# The fastest rate below 40 Gb/s is 30, not 28.
opensm && is_record && $1 == "Path/rate-1-7" && bytes(55, 1) == "93" { put(55, "84") }

# A new group's lifetime and scope, if the request has none.
opensm && is_record && $1 == "MCMember/create-with-defaults" { put(43, "92"); put(48, "21") }

# The answer to a leave has the group's values.
is_record && $1 ~ /^MCMember\/leave-/ { hide(32, 16) }

{ print }
