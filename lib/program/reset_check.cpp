#include "program/reset_check.hpp"

#include "access/set_check.hpp"
#include "access/table_blocks.hpp"
#include "plan/pkey_plan.hpp"

namespace weft {
namespace {

bool has_keys_to_lose(const Port& host) {
    return host.written.pkeys_known && host.pkeys && !host.pkeys->empty() && *host.pkeys != PKeys{kDefaultPKey};
}

/// A reset changes at least the block with the last key.
void check_last_block(Writer& writer, PortRef host) {
    const Fabric& fabric = writer.fabric();
    const PKeys& keys = *fabric[host].pkeys;
    const unsigned block = (keys.size() - 1) / kPKeysPerBlock;
    const std::uint32_t modifier = pkey_modifier(fabric, host, block);
    const Attribute given = pkey_block(keys, block);
    writer.get(host, SmpAttribute::pkey_table, modifier, [=, &writer](const Attribute& held) {
        if (shows_values(writer.fabric(), host, SmpAttribute::pkey_table, modifier, given, held)) return;
        writer.held()[host].written = {};
        writer.fail(host, SmpAttribute::pkey_table, {.answered = true});
    });
}

}  // namespace

Task fail_reset_hosts(Writer& writer, std::vector<PortRef> ports) {
    const Fabric& fabric = writer.fabric();
    for (const PortRef port : ports) {
        const bool is_armed_host = !fabric[port.node].is_switch() && fabric[port].state() == PortState::armed;
        if (is_armed_host && writer.is_writable(port) && has_keys_to_lose(fabric[port])) check_last_block(writer, port);
    }
    co_await writer.done();
}

}  // namespace weft
