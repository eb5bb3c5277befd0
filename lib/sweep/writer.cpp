#include "sweep/writer.hpp"

namespace weft {

Writer::Writer(SweepContext context, const Plan& plan)
    : context_(std::move(context)), plan_(plan), batch_(context_.smps), unplanned_(fabric().nodes.size()) {
    const Fabric& model = fabric();
    for (const PortRef port : model.end_ports()) {
        const bool has_lid = plan_.lids.contains(model[port].guid);
        if (port.number == 0)
            unplanned_[port.node] = !has_lid || plan_.number_of(model[port.node]) == WEFT_NONE ||
                                    context_.quarantine.is_frozen(context_.place(port));
        else if (!has_lid)
            unsound_.insert(port);
    }
    for (const Place& place : context_.quarantine.avoided().links) {
        const NodeId node = model.find(place.first);
        if (node != kNoNode && context_.quarantine.is_frozen(place)) unsound_.insert({node, place.second});
    }
}

bool Writer::is_sound(PortRef port) const {
    return !unplanned_[port.node] && !unsound_.contains(port) && !unsound_.contains({port.node, 0});
}

std::vector<PortRef> Writer::sound_ports(NodeId node) const {
    std::vector<PortRef> ports = fabric().linked_ports(node);
    if (fabric()[node].is_switch()) ports.insert(ports.begin(), {node, 0});
    std::erase_if(ports, [&](PortRef port) { return !is_sound(port); });
    return ports;
}

OnReply Writer::handler(PortRef blamed, SmpAttribute attribute, std::uint32_t modifier, OnDone on_done) {
    return [=, this, on_done = std::move(on_done)](const Reply& reply) {
        if (reply.ok()) {
            if (on_done) on_done(reply.data);
            return;
        }
        const PortRef culprit = reply.answered ? blamed : fabric().end_port_of(blamed);
        if (is_sound(culprit))
            failures_.push_back({context_.place(culprit), attribute, modifier, reply.problem(), reply.answered});
        unsound_.insert(culprit);
        switches_failed_ |= culprit.number == 0 || fabric().is_trunk(culprit);
    };
}

void Writer::set(PortRef blamed, SmpAttribute attribute, std::uint32_t modifier, const Attribute& data,
                 OnDone on_done) {
    batch_.set(target_of(fabric(), blamed), attribute, modifier, data,
               handler(blamed, attribute, modifier, std::move(on_done)));
}

void Writer::advance(PortRef port, const Attribute& info, OnDone on_done) {
    const std::uint32_t modifier = fabric().port_info_modifier(port);
    const Target target = target_of(fabric(), port);
    const OnReply conclude = handler(port, SmpAttribute::port_info, modifier, std::move(on_done));
    batch_.set(target, SmpAttribute::port_info, modifier, info, [=, this](const Reply& reply) {
        if (!reply.answered || reply.status != status::kInvalidValue) return conclude(reply);
        batch_.get(target, SmpAttribute::port_info, modifier, [=, this](const Reply& held) {
            conclude(held.ok() && state_of(held.data) == fabric()[port].state() ? reply : held);
        });
    });
}

void Writer::get(PortRef blamed, SmpAttribute attribute, std::uint32_t modifier, OnDone on_done) {
    batch_.get(target_of(fabric(), blamed), attribute, modifier,
               handler(blamed, attribute, modifier, std::move(on_done)));
}

}  // namespace weft
