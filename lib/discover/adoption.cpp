#include "discover/adoption.hpp"

#include "discover/pkey_reader.hpp"
#include "model/reachability.hpp"
#include "model/virtual_ports.hpp"
#include "plan/found_partitions.hpp"
#include "state/state.hpp"

namespace weft {
namespace {

/// By node, whether Active links lead there from our own switch. What is behind any other link was another subnet.
std::vector<bool> joined_by_active_links(const Fabric& fabric) {
    const auto is_active = [&](PortRef port) { return fabric[port].state() == PortState::active; };
    std::vector<bool> joined;
    for (const std::uint32_t distance : distances_from(fabric, first_hop(fabric), is_active))
        joined.push_back(distance != kUnreachable);
    return joined;
}

}  // namespace

Task Adoption::run(std::vector<Failure>& failures) {
    sort_ports();
    return background_.earlier ? adopt_again(failures) : adopt_first(failures);
}

void Adoption::sort_ports() {
    const Fabric& fabric = context_.fabric;
    const auto joined = background_.earlier ? joined_by_active_links(fabric) : std::vector(fabric.nodes.size(), true);
    for (const PortRef port : fabric.end_ports()) {
        if (fabric.is_running(port) && joined[port.node])
            running_.push_back(port);
        else
            idle_.push_back(port);
    }
    std::ranges::copy_if(running_, std::back_inserter(carriers_),
                         [&](PortRef port) { return fabric[port].virtualization != nullptr; });
}

policy::Partitions Adoption::adopted(const policy::Partitions* earlier) const {
    return adopt_partitions(earlier, context_.fabric, running_, idle_, background_.groups, background_.orders,
                            carriers_);
}

Task Adoption::adopt_first(std::vector<Failure>& failures) {
    const Fabric& fabric = context_.fabric;
    // Running ports also turn up later, when a split heals or a silent switch answers.
    std::vector<PortRef> unknown = running_;
    if (!background_.is_takeover) std::erase_if(unknown, [&](PortRef port) { return fabric[port].pkeys != nullptr; });
    co_await read(unknown, failures);
    if (!failures.empty()) co_return;

    if (!shows_partitions(fabric, unknown, background_.orders)) {
        if (!background_.is_takeover) co_return;
        // Hosts keep their tables while their switches reboot.
        std::vector<PortRef> hosts = idle_;
        std::erase_if(hosts, [](PortRef port) { return port.number == 0; });
        std::vector<Failure> no_evidence;
        co_await read(hosts, no_evidence);
        if (!still_show_partitions(fabric, hosts, background_.orders)) co_return;
        const auto has_keys = [&](PortRef port) { return is_restricted(fabric, port, background_.orders); };
        std::ranges::copy_if(idle_, std::back_inserter(running_), has_keys);
        std::erase_if(idle_, has_keys);
    }
    co_await read(running_, failures);
    if (failures.empty()) policy_ = std::make_shared<const policy::Partitions>(adopted(nullptr));
}

Task Adoption::adopt_again(std::vector<Failure>& failures) {
    const Fabric& fabric = context_.fabric;
    const policy::Partitions& earlier = *background_.earlier;
    if (background_.is_takeover && follows_another_manager()) {
        co_await read(running_, failures);
        if (!failures.empty()) co_return;
        if (shows_partitions(fabric, running_, background_.orders)) {
            // What a master that we never met has taken away stays away, but it may have been a stray one.
            policy_ = std::make_shared<const policy::Partitions>(
                background_.has_stood_by ? adopted(nullptr) : limited_to(adopted(nullptr), earlier));
            co_return;
        }
    }
    // A port is adopted once, when it is first seen. After that, the policy decides what it holds.
    const std::set<Guid> named = earlier.named_ports();
    for (std::vector<PortRef>* ports : {&running_, &idle_})
        std::erase_if(*ports, [&](PortRef port) { return named.contains(fabric[port].guid); });
    // A virtual port that we have started ourselves is never found waiting and Active.
    const auto is_new = [&](const VirtualPort& guest) {
        return guest.state == PortState::active && !named.contains(guest.guid);
    };
    std::erase_if(carriers_,
                  [&](PortRef port) { return std::ranges::none_of(fabric[port].virtualization->waiting, is_new); });
    co_await read(running_, failures);
    co_await read(carriers_, failures);
    const bool has_news =
        !idle_.empty() || std::ranges::any_of(running_, [&](PortRef port) { return has_evidence(fabric, port); });
    if (!failures.empty() || (!has_news && carriers_.empty())) co_return;
    policy::Partitions larger = adopted(&earlier);
    if (has_news || larger.named_ports() != named)
        policy_ = std::make_shared<const policy::Partitions>(std::move(larger));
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
