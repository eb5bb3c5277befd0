#include "manager/adoption.hpp"

#include "plan/found_partitions.hpp"
#include "state/partition_memory.hpp"
#include "sweep/pkey_writer.hpp"

namespace weft {
namespace {

/// By node, whether Active links lead there from our own switch. What is behind any other link was another subnet.
std::vector<bool> joined_by_active_links(const Fabric& fabric) {
    std::vector<bool> joined(fabric.nodes.size());
    std::vector<NodeId> open{fabric.local.number == 0 ? fabric.local.node : fabric[fabric.local].peer.node};
    while (!open.empty()) {
        const NodeId node = open.back();
        open.pop_back();
        if (node == kNoNode || joined[node]) continue;
        joined[node] = true;
        if (!fabric[node].is_switch()) continue;
        for (const PortRef port : fabric.linked_ports(node))
            if (fabric[port].state() == PortState::active) open.push_back(fabric[port].peer.node);
    }
    return joined;
}

}  // namespace

Task Adoption::run(std::vector<Failure>& failures) {
    const Fabric& fabric = context_.fabric;
    const policy::Partitions* earlier = background_.earlier.get();
    const std::vector<bool> joined = earlier ? joined_by_active_links(fabric) : std::vector(fabric.nodes.size(), true);
    std::vector<PortRef> running;
    std::vector<PortRef> idle;
    for (const PortRef port : fabric.end_ports()) {
        if (fabric.is_running(port) && joined[port.node])
            running.push_back(port);
        else
            idle.push_back(port);
    }

    if (!earlier) {
        // Running ports also turn up later, when a split heals or a silent switch answers.
        std::vector<PortRef> unknown = running;
        if (!background_.is_takeover)
            std::erase_if(unknown, [&](PortRef port) { return fabric[port].pkeys != nullptr; });
        co_await read(unknown, failures);
        if (!failures.empty() || !shows_partitions(fabric, unknown, background_.orders)) co_return;
    } else if (background_.is_takeover && follows_another_manager()) {
        // What that one has left is newer than what we adopted before.
        co_await read(running, failures);
        if (!failures.empty()) co_return;
        if (shows_partitions(fabric, running, background_.orders)) earlier = nullptr;
    }
    // A port is adopted once, when it is first seen. After that, the policy decides what it holds.
    const std::set<Guid> named = earlier ? earlier->named_ports() : std::set<Guid>{};
    const auto is_named = [&](PortRef port) { return named.contains(fabric[port].guid); };
    std::erase_if(running, is_named);
    std::erase_if(idle, is_named);
    co_await read(running, failures);
    std::erase_if(running, [&](PortRef port) { return !has_evidence(fabric, port); });
    if (!failures.empty() || (running.empty() && idle.empty())) co_return;
    policy_ = std::make_shared<const policy::Partitions>(
        adopt_partitions(earlier, fabric, running, idle, background_.groups, background_.orders));
}

Task Adoption::read(std::vector<PortRef> ports, std::vector<Failure>& failures) {
    const Fabric& fabric = context_.fabric;
    std::ranges::copy(enforcing_ports(fabric, ports), std::back_inserter(ports));
    std::erase_if(ports, [&](PortRef port) {
        return context_.quarantine.is_frozen(fabric.place(port)) ||
               context_.quarantine.is_frozen(fabric.place(fabric.end_port_of(port)));
    });
    co_await read_pkeys(context_, ports);
    std::set<Place> unread;
    for (const PortRef port : ports)
        if (!fabric[port].pkeys) unread.insert(fabric.place(fabric.end_port_of(port)));
    for (const Place& place : unread) failures.push_back({place, SmpAttribute::pkey_table, 0, "it cannot be read"});
}

bool Adoption::follows_another_manager() const {
    const Fabric& fabric = context_.fabric;
    return std::ranges::any_of(fabric.nodes, [&](const Node& node) {
        return node.lft && (node.has_foreign_lft || node.ports[0].info[IB_PORT_SMLID_F] != fabric[fabric.local].lid());
    });
}

std::string adoption_problem(const policy::Partitions& partitions) {
    return fmt::format(
        "no partitions are configured, so the {} found on the fabric stay in force, and new ports are only limited "
        "members of the default partition; give this manager the site's partition file and reload; {}",
        partitions.all.size(), kHowToDropPartitions);
}

}  // namespace weft
