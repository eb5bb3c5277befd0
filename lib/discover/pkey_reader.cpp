#include "discover/pkey_reader.hpp"

namespace weft {

Task read_pkeys(SweepContext context, std::vector<PortRef> ports) {
    const Fabric& fabric = context.fabric;
    PKeyLedger ledger(context);
    Batch batch(context.smps);
    for (const PortRef port : ports) {
        if (fabric[port].written.pkeys_known) continue;
        ledger.read(port, [&](std::uint32_t modifier, std::function<void(const Attribute&)> on_answer) {
            batch.get(target_of(fabric, port), SmpAttribute::pkey_table, modifier,
                      [on_answer = std::move(on_answer)](const Reply& reply) {
                          if (reply.ok()) on_answer(reply.data);
                      });
        });
    }
    co_await batch.done();
    for (const PortRef port : ports)
        if (!fabric[port].written.pkeys_known) context.held[port].pkeys = nullptr;
}

}  // namespace weft
