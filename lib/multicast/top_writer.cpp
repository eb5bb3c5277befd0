#include "multicast/top_writer.hpp"

#include "access/directed_routes.hpp"

namespace weft::multicast {

Task TopWriter::write(SweepContext context, const Plan& plan, unsigned blocks) {
    blocks_ = blocks;
    const Fabric& fabric = context.fabric;
    const bool uses_top = context.settings->use_mfttop;
    Batch batch(context.smps);
    for (const weft_switch& entry : plan.tables->network->switches) {
        const NodeId id = fabric.find(entry.guid);
        if (id == kNoNode || !fabric.can({id, 0}, capability::kMulticastTop) || refusing_.contains(entry.guid))
            continue;
        if (context.quarantine.is_frozen({entry.guid, 0})) continue;
        Attribute info = fabric[id].switch_info;
        const unsigned held = info[IB_SW_MCAST_FDB_TOP_F];
        const unsigned mlids = std::min(blocks * kMlidsPerBlock, info[IB_SW_MCAST_FDB_CAP_F]);
        const unsigned needed = std::min<unsigned>(kFirstMulticastLid + mlids - 1, kPermissiveLid - 1);
        if (uses_top ? held >= needed : held == 0) continue;
        info.set(IB_SW_MCAST_FDB_TOP_F, uses_top ? needed : 0);
        info.set(IB_SW_STATE_CHANGE_F, 0);  // A 1 would clear an event that nobody has seen.
        batch.set(target_of(fabric, {id, 0}), SmpAttribute::switch_info, 0, info, [&, id, info](const Reply& reply) {
            if (reply.ok()) context.held[id].switch_info = info;
            if (reply.ok() || !reply.answered) return;
            if (refusing_.empty())
                context.events.emit(
                    event::kUnsupportedSetting.about(fabric[id].guid),
                    "switch {} advertises MulticastFDBTop and refuses it; going without on such switches",
                    fabric[id].name());
            refusing_.insert(fabric[id].guid);
        });
    }
    co_await batch.done();
}

}  // namespace weft::multicast
