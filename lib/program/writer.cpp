#include "program/writer.hpp"

#include "access/set_check.hpp"

namespace weft {

Writer::Writer(SweepContext context, const Plan& plan)
    : context_(std::move(context)),
      plan_(plan),
      batch_(context_.smps),
      nodes_(plan.nodes_to_set(fabric())),
      unplanned_(fabric().nodes.size()) {
    const Fabric& model = fabric();
    for (NodeId node = 0; node < model.nodes.size(); ++node) {
        const PortRef port{node, 0};
        if (model[node].is_switch())
            unplanned_[node] = !plan_.lids.contains(model[port].guid) || plan_.number_of(model[node]) == WEFT_NONE ||
                               context_.quarantine.is_frozen(context_.place(port));
    }
    for (const PortRef port : model.end_ports(nodes_))
        if (port.number != 0 && !plan_.lids.contains(model[port].guid)) unwritable_.insert(port);
    for (const Place& place : context_.quarantine.avoided().links) {
        const NodeId node = model.find(place.first);
        if (node != kNoNode && context_.quarantine.is_frozen(place)) unwritable_.insert({node, place.second});
    }
}

bool Writer::is_writable(PortRef port) const {
    return !unplanned_[port.node] && !unwritable_.contains(port) && !unwritable_.contains({port.node, 0});
}

std::vector<PortRef> Writer::writable_ports(NodeId node) const {
    std::vector<PortRef> ports = fabric().linked_ports(node);
    if (fabric()[node].is_switch()) ports.insert(ports.begin(), {node, 0});
    std::erase_if(ports, [&](PortRef port) { return !is_writable(port); });
    return ports;
}

bool Writer::is_shown(const Request& request, const Attribute& held) const {
    return shows_values(fabric(), request.blamed, request.attribute, request.modifier, request.data, held);
}

void Writer::conclude(const Request& request, const Reply& reply, bool was_forgotten) {
    if (reply.ok() && !was_forgotten) {
        if (request.on_done) request.on_done(reply.data);
        return;
    }
    if (reply.answered && request.on_refusal) return request.on_refusal();
    const PortRef culprit = reply.answered ? request.blamed : fabric().end_port_of(request.blamed);
    if (is_writable(culprit))
        failures_.push_back({context_.place(culprit), request.attribute, request.modifier,
                             was_forgotten ? "it answers, but keeps its old values" : reply.problem(), reply.answered,
                             was_forgotten});
    unwritable_.insert(culprit);
    switches_failed_ |= culprit.number == 0 || fabric().is_trunk(culprit);
}

void Writer::send(Request request) {
    const Target target = target_of(fabric(), request.blamed);
    const auto [attribute, modifier, data] = std::tuple(request.attribute, request.modifier, request.data);
    batch_.set(target, attribute, modifier, data, [this, request = std::move(request)](const Reply& reply) {
        const bool advances = request.attribute == SmpAttribute::port_info && state_of(request.data) > PortState::init;
        // A port refuses to be advanced twice, as it is when the Set is repeated after a lost reply.
        const bool may_be_repeat = advances && reply.answered && reply.status == status::kInvalidValue;
        if (may_be_repeat || (reply.ok() && !is_shown(request, reply.data)))
            confirm(request, reply);
        else
            conclude(request, reply);
    });
}

void Writer::confirm(const Request& request, const Reply& to_set) {
    const std::uint32_t wildcards = request.attribute == SmpAttribute::sl2vl ? kAllInputPorts | kAllOutputPorts : 0;
    batch_.get(target_of(fabric(), request.blamed), request.attribute, request.modifier & ~wildcards,
               [=, this](const Reply& held) {
                   if (!held.ok() || is_shown(request, held.data))
                       conclude(request, held);
                   else
                       conclude(request, to_set, to_set.ok());
               });
}

void Writer::set(PortRef blamed, SmpAttribute attribute, std::uint32_t modifier, const Attribute& data,
                 OnDone on_done) {
    send({blamed, attribute, modifier, data, std::move(on_done)});
}

void Writer::try_set(PortRef blamed, SmpAttribute attribute, std::uint32_t modifier, const Attribute& data,
                     Action on_refusal, OnDone on_done) {
    send({blamed, attribute, modifier, data, std::move(on_done), std::move(on_refusal)});
}

void Writer::take_down(PortRef port, const Attribute& info, Action on_done) {
    const std::uint32_t modifier = fabric().port_info_modifier(port);
    batch_.set(target_of(fabric(), port), SmpAttribute::port_info, modifier, info,
               [=, this, on_done = std::move(on_done)](const Reply& reply) {
                   if (reply.answered && !reply.ok())
                       conclude({port, SmpAttribute::port_info, modifier}, reply);
                   else
                       on_done();
               });
}

void Writer::get(PortRef blamed, SmpAttribute attribute, std::uint32_t modifier, OnDone on_done) {
    batch_.get(target_of(fabric(), blamed), attribute, modifier,
               [this, request = Request{blamed, attribute, modifier, {}, std::move(on_done)}](const Reply& reply) {
                   conclude(request, reply);
               });
}

}  // namespace weft
