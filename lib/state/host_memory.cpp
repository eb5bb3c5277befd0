#include "state/host_memory.hpp"

#include "state/stored_json.hpp"

namespace weft {
namespace {

constexpr int kHostFormat = 1;

KnownHosts parse_hosts(const nlohmann::json& json) {
    KnownHosts hosts;
    for (const nlohmann::json& entry : stored_list(json, "ports"))
        hosts[stored_guid(entry.at("guid"))] = {
            printable(entry.at("host").get<std::string>()),
            {stored_guid(entry.at("switch")), stored_number<std::uint8_t>(entry, "port", UINT8_MAX)}};
    return hosts;
}

std::string hosts_text(const KnownHosts& hosts) {
    auto ports = nlohmann::ordered_json::array();
    for (const auto& [guid, host] : hosts)
        ports.push_back({{"guid", guid_text(guid)},
                         {"host", host.name},
                         {"switch", guid_text(host.place.first)},
                         {"port", host.place.second}});
    return nlohmann::ordered_json{{"format", kHostFormat}, {"ports", std::move(ports)}}.dump() + "\n";
}

}  // namespace

HostMemory::HostMemory(Store& store, EventSink& events, Guid local_port)
    : store_(store), events_(events), name_(file_name(local_port)) {
    try {
        if (store_.has(name_))
            hosts_ = std::make_shared<const KnownHosts>(parse_stored(store_.read(name_), kHostFormat, parse_hosts));
    } catch (const Error& error) {
        events_.emit(event::kStorageProblem, "cannot read the names of absent hosts, so give their ports by GUID: {}",
                     error.what());
    }
}

void HostMemory::remember(const KnownHosts& seen, const policy::Partitions& partitions) {
    const auto is_known = [this](const KnownHosts::value_type& port) {
        const auto known = hosts_->find(port.first);
        return known != hosts_->end() && known->second.place == port.second.place &&
               (port.second.name.empty() || known->second.name == port.second.name);
    };
    if (std::ranges::all_of(seen, is_known)) return;

    std::set<Place> taken;
    for (const auto& [guid, host] : seen) taken.insert(host.place);
    const std::set<Guid> members = partitions.named_ports();
    KnownHosts all = seen;
    for (auto [guid, host] : *hosts_) {
        // An adapter shows its maker's description while its host boots.
        if (seen.contains(guid) && all[guid].name.empty()) all[guid].name = host.name;
        if (taken.contains(host.place)) host.place = {};
        if (host.place != Place{} || members.contains(guid)) all.emplace(guid, host);
    }
    hosts_ = std::make_shared<const KnownHosts>(std::move(all));
    try {
        store_.update(name_, [hosts = hosts_](const TextFile&) { return hosts_text(*hosts); });
    } catch (const Error& error) {
        events_.emit(event::kStorageProblem, "cannot store the names of hosts: {}", error.what());
    }
}

}  // namespace weft
