#include "state/state.hpp"

namespace weft {
namespace {

constexpr std::size_t kMostMasters = 16;

/// Whether these say just what holds without a policy.
bool is_open(const policy::Partitions& partitions) {
    const policy::Partition open = policy::Partitions::open().all.front();
    const policy::Partition& first = partitions.all.front();
    return first.pkey == open.pkey && first.sl == open.sl && first.groups == open.groups &&
           first.members == open.members;
}

}  // namespace

template <typename Record>
std::optional<Record> State::load(const Files& files, std::string_view consequence) const {
    try {
        const std::string name = Codec<Record>::file_name(local_port_);
        if (files.has(name)) return Codec<Record>::decode(files.read(name));
    } catch (const Error& error) {
        events_.emit(event::kStorageProblem, "cannot read {}: {}", consequence, error.what());
    }
    return std::nullopt;
}

template <typename Record>
void State::save(std::shared_ptr<const Record> record) {
    store_.save(Codec<Record>::file_name(local_port_),
                [record = std::move(record)](const TextFile&) { return Codec<Record>::encode(*record); });
}

State::State(Files& files, Guid local_port, Scheduler& scheduler, EventSink& events, Action on_written)
    : local_port_(local_port),
      events_(events),
      store_(files, scheduler, events, std::move(on_written)),
      lids_(files, store_, events),
      keys_(files, store_, events) {
    load_steering(files);
    load_partitions(files);
    auto hosts = load<KnownHosts>(files, "the names of absent hosts, so give their ports by GUID");
    hosts_ = std::make_shared<const KnownHosts>(std::move(hosts).value_or(KnownHosts{}));
    auto routing = load<RoutingRecord>(files, "which engine ran last, so running tables count as another manager's");
    if (routing) routing_ = std::make_shared<const RoutingRecord>(std::move(*routing));
    auto registrations =
        load<StoredRegistrations>(files, "the stored groups and services, so hosts must register again");
    if (registrations) registrations_ = std::move(*registrations);
    auto masters = load<FormerMasters>(files, "which masters we have stood by for, so all count as strangers");
    if (masters) masters_ = std::move(*masters);
}

void State::load_steering(const Files& files) try {
    const std::string name = Codec<policy::Steering>::file_name(local_port_);
    if (files.has(name))
        steering_ = std::make_shared<const policy::Steering>(Codec<policy::Steering>::decode(files.read(name)));
} catch (const Error& error) {
    fail("{}; mend it, or remove it to drop the drains and partition changes of weftctl", error.what());
}

void State::load_partitions(const Files& files) try {
    const std::string name = Codec<policy::Partitions>::file_name(local_port_);
    if (!files.has(name)) return;
    const TextFile file = files.read(name);
    // Weft 0.1.0 emptied the file when a policy was dropped. It never stored hosts, so those tell the two apart.
    if (file.text.empty() && !files.has(Codec<KnownHosts>::file_name(local_port_))) {
        save(std::make_shared<const policy::Partitions>(policy::Partitions::open()));
        return;
    }
    policy::Partitions stored = Codec<policy::Partitions>::decode(file);
    if (!is_open(stored)) partitions_ = std::make_shared<const policy::Partitions>(std::move(stored));
} catch (const Error& error) {
    partition_damage_ = error.what();
}

void State::remember_hosts(const KnownHosts& seen, const policy::Partitions& partitions) {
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
    save(hosts_);
}

State::PartitionsPtr State::choose_partitions(const PartitionsPtr& configured) const {
    if (configured) return configured;
    if (!partition_damage_.empty())
        fail("no partitions are configured, and those last in force cannot be read: {}; {}", partition_damage_,
             kHowToDropPartitions);
    if (!partitions_) return std::make_shared<const policy::Partitions>(policy::Partitions::open());
    if (!partitions_->is_adopted)
        events_.emit(event::kPartitionProblem,
                     "the partition file is missing or defines nothing, so the partitions last in force stay; {}",
                     kHowToDropPartitions);
    return partitions_;
}

void State::remember_partitions(const PartitionsPtr& partitions) {
    if (partitions == partitions_) return;
    const bool was_open = !partitions_ && partition_damage_.empty();
    partitions_ = is_open(*partitions) ? nullptr : partitions;
    partition_damage_.clear();
    if (partitions_)
        save(partitions_);
    else if (!was_open)
        save(std::make_shared<const policy::Partitions>(policy::Partitions::open()));
}

void State::remember_steering(policy::Steering steering) {
    if (steering == *steering_) return;
    steering_ = std::make_shared<const policy::Steering>(std::move(steering));
    save(steering_);
}

void State::remember_routing(RoutingRecord record) {
    if (routing_ && *routing_ == record) return;
    routing_ = std::make_shared<const RoutingRecord>(std::move(record));
    save(routing_);
}

void State::remember_registrations(StoredRegistrations registrations) {
    save(std::make_shared<const StoredRegistrations>(std::move(registrations)));
}

bool State::has_stood_by_for(Guid master) const { return std::ranges::count(masters_.guids, master) > 0; }

void State::remember_master(Guid master) {
    if (has_stood_by_for(master)) return;
    if (masters_.guids.size() >= kMostMasters) masters_.guids.erase(masters_.guids.begin());
    masters_.guids.push_back(master);
    save(std::make_shared<const FormerMasters>(masters_));
}

void State::forget_master(Guid master) {
    if (!has_stood_by_for(master)) return;
    std::erase(masters_.guids, master);
    save(std::make_shared<const FormerMasters>(masters_));
}

}  // namespace weft
