#include "reports/job_hosts.hpp"

#include <unordered_set>

#include "base/text.hpp"
#include "model/hosts.hpp"
#include "model/lookup.hpp"

namespace weft::control {
namespace {

/// What follows the host's name in an adapter's description, such as " mlx5_2", and the port's number.
using RailName = std::pair<std::string, std::uint8_t>;

struct RailPort {
    /// Nothing for a port that the list names by itself.
    std::optional<RailName> rail;
    Guid guid = 0;

    auto operator<=>(const RailPort&) const = default;
};
using RailPorts = std::vector<RailPort>;

RailName rail_name(const std::string& description, std::uint8_t number) {
    return {description.substr(std::min(description.find(' '), description.size())), number};
}

class HostDirectory {
public:
    HostDirectory(const Status& status, const std::vector<std::string>& items) : status_(status) {
        for (const std::string& item : items) wanted_.insert(lower_case(item));
        if (status.snapshot) add_present(status.snapshot->fabric());
        for (const AbsentPort& port : absent_ports(status)) {
            absent_.insert(port.guid);
            add_remembered(port.adapter->name, port.number, port.guid);
        }
    }

    RailPorts find(const std::string& item) {
        const bool is_number = is_guid_or_lid(item);
        if (const auto found = by_name_.find(lower_case(item)); !is_number && found != by_name_.end())
            return found->second;
        const Guid guid = is_number ? parse_number(item, 16).value_or(0) : 0;
        if (absent_.contains(guid)) return {{std::nullopt, guid}};
        if (!status_.snapshot || (!is_number && item.find_first_of(" :") == std::string::npos)) return {};
        return find_one_port(item);
    }

private:
    bool is_wanted(const std::string& name) const {
        return !name.empty() && (wanted_.contains(name) || wanted_.contains(without_domain(name)));
    }

    /// Not where another adapter has taken its rail.
    void add_remembered(const std::string& node_name, std::uint8_t number, Guid guid) {
        const std::string name = lower_case(host_name(node_name));
        if (!is_wanted(name)) return;
        const RailPort port{rail_name(node_name, number), guid};
        for (const std::string& form : std::set{name, without_domain(name)}) {
            RailPorts& ports = by_name_[form];
            const bool is_shared = names_ && names_->is_shared(form);
            if (!is_shared && std::ranges::count(ports, port.rail, &RailPort::rail) == 0) ports.push_back(port);
        }
    }

    void add_present(const Fabric& fabric) {
        std::vector<PortRef> named;
        std::vector<PortRef> unnamed;
        for (const PortRef port : host_ports(fabric)) {
            const std::string name = lower_case(host_name(fabric[port.node]));
            if (name.empty()) unnamed.push_back(port);
            if (is_wanted(name)) named.push_back(port);
        }
        names_.emplace(fabric, named);
        for (const PortRef port : named) {
            const Node& node = fabric[port.node];
            for (const std::string& form : std::set{names_->full(node), names_->brief(node)})
                by_name_[lower_case(form)].push_back({rail_name(node.name(), port.number), fabric[port].guid});
        }
        if (!status_.hardware) return;
        // An adapter shows its maker's description while its host boots.
        for (const PortRef port : unnamed)
            if (const auto seen = status_.hardware->nodes.find(fabric[port.node].guid);
                seen != status_.hardware->nodes.end())
                add_remembered(seen->second.name, port.number, fabric[port].guid);
    }

    /// By a GUID, a LID, a whole description or NAME:PORT.
    RailPorts find_one_port(const std::string& item) try {
        const Fabric& fabric = status_.snapshot->fabric();
        if (!index_) index_.emplace(fabric);
        const PortRef port = index_->find(item);
        if (fabric[port.node].is_switch()) return {};
        return {{std::nullopt, fabric[port].guid}};
    } catch (const Error& error) {
        // Each miss costs a pass over the fabric.
        constexpr unsigned kMostMisses = 16;
        ++misses_;
        if (misses_ > kMostMisses) fail("more than {} items of the list name no port: {}", kMostMisses, error.what());
        return {};
    }

    const Status& status_;
    std::unordered_set<std::string> wanted_;
    std::map<std::string, RailPorts> by_name_;
    std::unordered_set<Guid> absent_;
    std::optional<HostNames> names_;
    std::optional<EndPortIndex> index_;
    unsigned misses_ = 0;
};

std::vector<RailName> rail_names(const RailPorts& ports) {
    std::vector<RailName> names;
    for (const RailPort& port : ports)
        if (port.rail) names.push_back(*port.rail);
    std::ranges::sort(names);
    return names;
}

/// Where the host's adapters are named as those of the job's fullest host, each takes the place that its name has
/// there. So a rail that Weft has never seen does not move the others up.
std::vector<Guid> in_rail_order(RailPorts ports, const std::vector<RailName>& fullest) {
    if (ports.size() == 1 && !ports.front().rail) return {ports.front().guid};
    std::ranges::sort(ports);
    const std::vector<RailName> own = rail_names(ports);
    std::vector<Guid> guids;
    auto next = ports.begin();
    for (const RailName& rail : std::ranges::includes(fullest, own) ? fullest : own) {
        const bool has_rail = next != ports.end() && next->rail == rail;
        guids.push_back(has_rail ? next->guid : 0);
        if (has_rail) ++next;
    }
    while (!guids.empty() && guids.back() == 0) guids.pop_back();
    return guids;
}

}  // namespace

/// A standby's snapshot may be older than its copy of the record, so a port need not be marked as gone.
std::vector<AbsentPort> absent_ports(const Status& status) {
    std::vector<AbsentPort> ports;
    if (!status.hardware) return ports;
    for (const auto& [lower, cable] : status.hardware->cables) {
        for (const auto& [near, far] : {std::pair{lower, cable.far}, {cable.far, lower}}) {
            const SeenNode& node = status.hardware->nodes.at(near.first);
            const auto port = node.ports.find(near.second);
            if (port == node.ports.end() || (status.snapshot && status.snapshot->by_guid(port->second))) continue;
            ports.push_back({port->second, &node, near.second, far.first});
        }
    }
    return ports;
}

ListedHosts find_job_hosts(const Status& status, std::string_view list) {
    const std::vector<std::string> items = expand_hostlist(list);
    if (items.empty()) fail("the list of hosts is empty");
    HostDirectory directory(status, items);
    ListedHosts listed;
    std::vector<RailPorts> found;
    std::vector<RailName> fullest;
    std::set<std::string> taken_names;
    std::set<Guid> taken;
    for (const std::string& item : items) {
        RailPorts ports = directory.find(item);
        const bool has_taken =
            std::erase_if(ports, [&](const RailPort& port) { return !taken.insert(port.guid).second; }) > 0;
        const bool is_repeated = !taken_names.insert(lower_case(item)).second || has_taken;
        if (is_repeated) listed.repeated.push_back(item);
        if (is_repeated && ports.empty()) continue;
        if (std::vector<RailName> names = rail_names(ports); names.size() > fullest.size()) fullest = std::move(names);
        listed.hosts.push_back({item});
        found.push_back(std::move(ports));
    }
    for (std::size_t i = 0; i < found.size(); ++i) listed.hosts[i].ports = in_rail_order(std::move(found[i]), fullest);
    return listed;
}

PortRef running_port(const Snapshot& snapshot, Guid guid) {
    const PortRef port = guid == 0 ? PortRef{} : snapshot.by_guid(guid);
    const bool is_up = port && snapshot.fabric()[port].peer && snapshot.fabric()[port].state() == PortState::active;
    return is_up ? port : PortRef{};
}

std::vector<std::vector<PortRef>> rails_of(const Snapshot& snapshot, const std::vector<policy::JobHost>& hosts) {
    std::vector<std::vector<PortRef>> rails;
    for (const policy::JobHost& host : hosts) {
        rails.resize(std::max(rails.size(), host.ports.size()));
        for (std::size_t rail = 0; rail < host.ports.size(); ++rail)
            if (const PortRef port = running_port(snapshot, host.ports[rail])) rails[rail].push_back(port);
    }
    return rails;
}

HostState host_state(const Snapshot& snapshot, const policy::JobHost& host) {
    if (host.ports.empty()) return HostState::unknown;
    const auto up = std::ranges::count_if(host.ports, [&](Guid guid) { return bool(running_port(snapshot, guid)); });
    if (up == 0) return HostState::dead;
    return up + std::ranges::count(host.ports, 0) == std::ssize(host.ports) ? HostState::up : HostState::degraded;
}

const char* word_for(HostState state) {
    constexpr std::array kWords{"up", "degraded", "dead", "unknown"};
    return kWords.at(static_cast<std::size_t>(state));
}

}  // namespace weft::control
