#include "program/sm_lid_writer.hpp"

#include "access/prompt_replies.hpp"
#include "plan/port_plan.hpp"

namespace weft {

bool is_full_member(const Fabric& fabric) {
    const PKeyTable& keys = fabric[fabric.local].pkeys;
    return keys && std::ranges::count(*keys, kDefaultPKey) > 0;
}

Task write_sm_lids(SweepContext context, const Plan& plan, std::vector<PortRef> hosts) {
    const Fabric& fabric = context.fabric;
    const PortPlan ports(fabric, plan);
    Batch batch(context.smps);
    for (const PortRef host : hosts) {
        const auto planned = plan.lids.find(fabric[host].guid);
        if (planned == plan.lids.end() || planned->second.first != fabric[host].lid()) continue;
        Attribute info = port_info_for_set(fabric[host].info, PortState::unchanged);
        info.set(IB_PORT_SMLID_F, plan.sm_lid);
        info.set(IB_PORT_SMSL_F, ports.wanted(host)[IB_PORT_SMSL_F]);
        if (!plan.settings->no_clients_rereg && takes_reregister(fabric, host)) info.set(IB_PORT_CLIENT_REREG_F, 1);
        batch.set(target_of(fabric, host), SmpAttribute::port_info, fabric.port_info_modifier(host), info,
                  [&context, host](const Reply& reply) {
                      if (!reply.ok()) return;
                      for (const MAD_FIELDS field : {IB_PORT_SMLID_F, IB_PORT_SMSL_F})
                          context.held[host].info.set(field, reply.data[field]);
                  });
    }
    co_await await_prompt_replies(context, batch);
}

}  // namespace weft
