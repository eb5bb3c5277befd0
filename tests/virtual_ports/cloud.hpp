#pragma once

#include "config/readers.hpp"
#include "model/hosts.hpp"
#include "model/virtual_ports.hpp"
#include "plan/pkey_plan.hpp"
#include "tests/lab/lab.hpp"
#include "tests/lab/virtual_inspection.hpp"
#include "tests/support/catch.hpp"
#include "topology/topology.hpp"

namespace weft {

/// Three leaves with two hosts each, and a manager on node0 that has the key and is not yet started.
struct Cloud {
    static std::string tree(unsigned vports) {
        return fmt::format("fat-tree:leaves=3,spines=2,hosts=2,vports={}", vports);
    }

    explicit Cloud(unsigned vports = 2) : Cloud(load_topology(tree(vports))) {}
    explicit Cloud(Fabric fabric) : lab(std::move(fabric)) {
        sm.settings.virtual_ports = true;
        sm.settings.sm_priority = 9;
        lab.network.watch([this](const sim::ServedSmp& smp) {
            if (smp.is_set()) sets.push_back({smp.entry.node, smp.request.smp_attribute(), smp.before != smp.after});
        });
    }

    void start() {
        sm.start();
        lab.run_until_quiet();
    }
    void reload() {
        sm.reload();
        lab.run_until_quiet();
    }
    void wait(Duration length) {
        lab.run_for(length);
        lab.run_until_quiet();
    }
    void define(const std::string& partitions) {
        config::Warnings warnings;
        sm.settings.partitions = config::read_partitions_conf({"partitions.conf", partitions}, warnings);
    }

    const sim::VirtualFunction& guest(std::string_view host, std::uint16_t index) const {
        return lab.network.virtual_ports(lab.end_port(host)).at(index);
    }
    /// Returns its index.
    std::uint16_t add(std::string_view host, sim::VirtualFunction function = {}) {
        const std::uint16_t index = lab.network.add_virtual_port(lab.end_port(host), std::move(function));
        lab.run_until_quiet();
        return index;
    }
    sim::VirtualFunction remove(std::string_view host, std::uint16_t index) {
        sim::VirtualFunction function = lab.network.remove_virtual_port(lab.end_port(host), index);
        lab.run_until_quiet();
        return function;
    }
    static PKeys trimmed(PKeys keys) {
        trim_pkeys(keys);
        return keys;
    }
    PKeys keys(std::string_view host, std::uint16_t index) const { return trimmed(guest(host, index).pkeys); }
    std::set<std::uint16_t> facing_keys(std::string_view host) const {
        const PKeys& table = lab.network.pkeys(lab.fabric()[lab.end_port(host)].peer);
        std::set<std::uint16_t> held(table.begin(), table.end());
        held.erase(0);
        return held;
    }
    /// By GUID, the LID and P_Keys of each virtual port that is Active.
    std::map<Guid, std::pair<Lid, PKeys>> running() const {
        std::map<Guid, std::pair<Lid, PKeys>> all;
        for (const PortRef host : host_ports(lab.fabric()))
            for (const auto& [index, function] : lab.network.virtual_ports(host))
                if (function.state == PortState::active) all[function.guid] = {function.lid, trimmed(function.pkeys)};
        return all;
    }

    /// What is wrong on the devices. The virtual ports of the `excused` need not be Active.
    std::string faults(const std::set<NodeId>& excused = {}) const {
        return lab.faults() + idle_virtual_port(lab.network, Inspection(lab.network, sm.port), excused);
    }
    std::string problems() const { return join(sm->status().problems, "\n"); }
    /// The nodes that have been sent a Set of this attribute, once for each.
    std::multiset<NodeId> sent(SmpAttribute attribute) const {
        std::multiset<NodeId> nodes;
        for (const Set& set : sets)
            if (set.attribute == attribute) nodes.insert(set.node);
        return nodes;
    }
    std::size_t changes_of(const std::set<SmpAttribute>& attributes) const {
        return std::ranges::count_if(sets,
                                     [&](const Set& set) { return set.changes && attributes.contains(set.attribute); });
    }

    struct Set {
        NodeId node;
        SmpAttribute attribute;
        bool changes;
    };

    Lab lab;
    ManagerHost& sm = lab.add_manager();
    std::vector<Set> sets;
};

}  // namespace weft
