#include "discover/spot_check.hpp"

#include "access/forwarding_blocks.hpp"
#include "access/prompt_replies.hpp"
#include "discover/adaptive_probe.hpp"
#include "mad/adaptive.hpp"

namespace weft {

TaskFor<std::string> SpotCheck::run() {
    std::vector<PortRef> others;
    for (const PortRef port : fabric_.end_ports()) {
        const bool is_manager = port == fabric_.local || fabric_.can(port, capability::kIsSm);
        (is_manager ? managers_ : others).push_back(port);
        if (is_manager) manager_lids_.insert(fabric_[port].lid());
    }
    co_await drop_unplugged_managers();
    co_await read_end_ports(managers_);
    // A master that is silent may be alive behind a cable that has failed, and only discovery finds another way there.
    for (const PortRef port : managers_)
        if (!confirmed_.contains(port)) co_return fabric_.name(port) + " is silent or has changed";
    co_await read_end_ports(std::move(others));
    if (objection_.empty()) co_await sample_lfts();
    // A master that was restarted at once may be back by now.
    if (objection_.empty()) co_await read_end_ports(managers_);
    co_return objection_;
}

/// A host that has died answers nothing, but its switch says so at once.
Task SpotCheck::drop_unplugged_managers() {
    Batch batch(context_.smps);
    for (const PortRef port : managers_) {
        const PortRef near = fabric_[port].peer;
        if (port == fabric_.local || !near || !fabric_[near.node].is_switch()) continue;
        batch.get(target_of(fabric_, near), SmpAttribute::port_info, fabric_.port_info_modifier(near),
                  [this, port](const Reply& reply) {
                      if (!reply.ok() || state_of(reply.data) != PortState::down) return;
                      Attribute& info = context_.held[port].info;
                      info.set(IB_PORT_CAPMASK_F, info[IB_PORT_CAPMASK_F] & ~capability::kIsSm);
                      std::erase(managers_, port);
                  });
    }
    co_await await_prompt_replies(context_, batch);
}

Task SpotCheck::read_end_ports(std::vector<PortRef> ports) {
    Batch batch(context_.smps);
    for (const PortRef port : ports)
        batch.get(target_of(fabric_, port), SmpAttribute::port_info, fabric_.port_info_modifier(port),
                  [this, port](const Reply& reply) {
                      if (reply.ok()) note_end_port(port, reply.data);
                  });
    co_await await_prompt_replies(context_, batch);
}

void SpotCheck::note_end_port(PortRef ref, const Attribute& info) {
    HeldPort& port = context_.held[ref];
    const auto is_same = [&](MAD_FIELDS field) { return info[field] == port.info[field]; };
    const bool is_running = ref.number == 0 || state_of(info) == PortState::active;
    const bool hides_key = info.wide(IB_PORT_MKEY_F) == 0 && info[IB_PORT_MKEY_PROT_BITS_F] == 1 && port.m_key != 0;
    const bool names_known_manager = manager_lids_.contains(info[IB_PORT_SMLID_F]);
    if (!is_running || hides_key || !names_known_manager || !is_same(IB_PORT_LID_F) || !is_same(IB_PORT_LMC_F)) {
        // A host can write its own port at will, and is simply left to the sweep.
        const bool runs_manager = (info[IB_PORT_CAPMASK_F] & capability::kIsSm) != 0;
        if (ref.number == 0 || runs_manager) objection_ = fabric_.name(ref) + " has changed";
        return;
    }
    port.info = info;
    port.info.set(IB_PORT_CLIENT_REREG_F, 0);
    port.m_key = info.wide(IB_PORT_MKEY_F);
    confirmed_.insert(ref);
}

/// The switches take turns through the blocks, so that a route that has moved is likely to show on one.
Task SpotCheck::sample_lfts() {
    Batch batch(context_.smps);
    unsigned turn = 0;
    for (NodeId id = 0; id < fabric_.nodes.size(); ++id) {
        const Node& node = fabric_[id];
        if (!node.lft || node.lft->empty()) continue;
        const unsigned own_turn = turn++;
        // Without the key, a table that looks wrong only sends us the long way, where the switch is asked.
        if (context_.settings->runs_adaptive_routing())
            ask_ar_info(context_, batch, id, [=, this, &batch](bool) { sample_lft(batch, id, own_turn); });
        else
            sample_lft(batch, id, own_turn);
    }
    co_await await_prompt_replies(context_, batch);
}

void SpotCheck::sample_lft(Batch& batch, NodeId id, unsigned turn) {
    const Node& node = fabric_[id];
    const LaidOutLft layout{nullptr, node.ar_info && ar_info::is_on(*node.ar_info) ? no_groups() : nullptr};
    const std::size_t end = std::min<std::size_t>(node.lft->size(), node.switch_info[IB_SW_LINEAR_FDB_TOP_F] + 1);
    const unsigned block = turn % layout.blocks_up_to(end - 1);
    batch.get(target_of(fabric_, {id, 0}), layout.attribute(), block, [=, this, &node](const Reply& reply) {
        const std::size_t first = std::size_t{block} * layout.lids_per_block();
        // The entry for LID 0 is undefined.
        for (std::size_t lid = std::max<std::size_t>(first, 1); lid < std::min(end, first + layout.lids_per_block());
             ++lid)
            if (reply.ok() && static_port(layout.attribute(), reply.data, lid - first) != (*node.lft)[lid])
                objection_ = "the LFT of switch " + node.name() + " has changed";
    });
}

}  // namespace weft
