#include "state/state.hpp"

#include "base/digest.hpp"
#include "model/dismissals.hpp"
#include "policy/jobs.hpp"

namespace weft {
namespace {

constexpr std::size_t kMostMasters = 16;
/// Beyond this, removals no longer wait for a manager that is absent.
constexpr std::size_t kMostRemovals = 65536;

const State::PartitionsPtr& open_partitions() {
    static const auto open = std::make_shared<const policy::Partitions>(policy::Partitions::open());
    return open;
}

}  // namespace

bool is_open(const policy::Partitions& partitions) {
    const policy::Partition open = policy::Partitions::open().all.front();
    const policy::Partition& first = partitions.all.front();
    return first.pkey == open.pkey && first.sl == open.sl && first.groups == open.groups &&
           first.members == open.members;
}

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
      scheduler_(scheduler),
      events_(events),
      store_(files, scheduler, events, std::move(on_written)),
      lids_(files, store_, events),
      keys_(files, store_, events) {
    load_steering(files);
    load_partitions(files);
    auto hosts = load<KnownHosts>(files, "the names of absent hosts, so give their ports by GUID");
    hosts_ = std::make_shared<const KnownHosts>(std::move(hosts).value_or(KnownHosts{}));
    auto hardware = load<Hardware>(files, "which hardware has been seen, so none counts as missing");
    hardware_ = std::make_shared<const Hardware>(std::move(hardware).value_or(Hardware{}));
    auto jobs = load<policy::Jobs>(files, "the running jobs, so start them again");
    jobs_ = std::make_shared<const policy::Jobs>(std::move(jobs).value_or(policy::Jobs{}));
    auto routing = load<RoutingRecord>(files, "which engine ran last, so running tables count as another manager's");
    if (routing) routing_ = std::make_shared<const RoutingRecord>(std::move(*routing));
    auto registrations =
        load<StoredRegistrations>(files, "the stored groups and services, so hosts must register again");
    if (registrations) registrations_ = std::make_shared<const StoredRegistrations>(std::move(*registrations));
    auto managers = load<ManagerRecords>(files, "which masters we have stood by for, so all count as strangers");
    if (managers) managers_ = std::move(*managers);
    partners_ = std::make_shared<const KnownManagers>(managers_.partners);
}

void State::load_steering(const Files& files) try {
    const std::string name = Codec<Orders>::file_name(local_port_);
    if (!files.has(name)) return;
    orders_ = std::make_shared<const Orders>(Codec<Orders>::decode(files.read(name)));
    steering_ = {orders_, &orders_->steering};
} catch (const Error& error) {
    fail("{}; mend it, or remove it to drop the drains and partition changes of weftctl", error.what());
}

void State::load_partitions(const Files& files) try {
    const std::string name = Codec<policy::Partitions>::file_name(local_port_);
    if (!files.has(name)) return;
    const TextFile file = files.read(name);
    // Weft 0.1.0 emptied the file when a policy was dropped. It never stored hosts, so those tell the two apart.
    if (file.text.empty() && !files.has(Codec<KnownHosts>::file_name(local_port_))) {
        save(open_partitions());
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
    note_change();
}

void State::remember_hardware(std::shared_ptr<const Hardware> hardware) {
    if (hardware == hardware_) return;
    hardware_ = std::move(hardware);
    save(hardware_);
    note_change();
}

void State::remember_jobs(policy::Jobs jobs) {
    if (jobs == *jobs_) return;
    jobs_ = std::make_shared<const policy::Jobs>(std::move(jobs));
    save(jobs_);
    note_change();
}

void State::take_jobs(const policy::Jobs& other) {
    policy::Jobs jobs = *jobs_;
    jobs.merge(other);
    remember_jobs(std::move(jobs));
}

State::PartitionsPtr State::choose_partitions(const PartitionsPtr& configured) const {
    if (configured) return configured;
    if (!partition_damage_.empty())
        fail("no partitions are configured, and those last in force cannot be read: {}; {}", partition_damage_,
             kHowToDropPartitions);
    return partitions_ ? partitions_ : open_partitions();
}

void State::remember_partitions(const PartitionsPtr& partitions) {
    if (partitions == partitions_) return;
    const bool was_open = !partitions_ && partition_damage_.empty();
    partitions_ = is_open(*partitions) ? nullptr : partitions;
    partition_damage_.clear();
    if (partitions_)
        save(partitions_);
    else if (!was_open)
        save(open_partitions());
    if (partitions_ || !was_open) note_change();
}

void State::remember_steering(policy::Steering steering, const std::vector<OrderSubject>& ordered) {
    if (steering == *steering_ && ordered.empty()) return;
    Orders orders = *orders_;
    // A number must never be used twice, although a change may reach another manager and not our disk.
    if (writer_ == 0) writer_ = Digest().add(local_port_).add(orders.digest()).add(scheduler_.now().count()).value();
    orders.change(std::move(steering), writer_, ordered);
    if (partners_->ports.empty() || orders.removals() > kMostRemovals) orders.drop_removals();
    set_orders(std::move(orders));
}

void State::drop_removals() {
    if (orders_->removals() == 0) return;
    Orders orders = *orders_;
    orders.drop_removals();
    set_orders(std::move(orders));
}

void State::take_orders(const Orders& other) {
    Orders orders = *orders_;
    for (const std::string& loss : orders.merge(other)) events_.emit(event::kOrderFailed, "{}", loss);
    if (orders != *orders_) set_orders(std::move(orders));
}

void State::set_orders(Orders orders) {
    orders_ = std::make_shared<const Orders>(std::move(orders));
    steering_ = {orders_, &orders_->steering};
    save(orders_);
    note_change();
}

void State::remember_routing(RoutingRecord record) {
    if (routing_ && *routing_ == record) return;
    routing_ = std::make_shared<const RoutingRecord>(std::move(record));
    save(routing_);
    note_change();
}

void State::remember_registrations(StoredRegistrations registrations) {
    registrations_ = std::make_shared<const StoredRegistrations>(std::move(registrations));
    save(registrations_);
    note_change();
}

void State::remember_sweep(SwitchLfts lfts, HeldLinks held) {
    const bool has_new_lfts = !lfts_ || *lfts_ != lfts;
    const bool has_new_holds = !held_ || *held_ != held;
    if (!has_new_lfts && !has_new_holds && counted_lids_ == lids_.given() && counted_keys_ == keys_.records()) return;
    if (has_new_lfts) lfts_ = std::make_shared<const SwitchLfts>(std::move(lfts));
    if (has_new_holds) held_ = std::make_shared<const HeldLinks>(std::move(held));
    counted_lids_ = lids_.given();
    counted_keys_ = keys_.records();
    note_change();
}

void State::note_change() {
    if (is_source_) {
        ++managers_.version.changes;
        // Only another manager could have a use for the count.
        if (!partners_->ports.empty()) save_managers();
    }
    on_change_();
}

void State::begin_term(std::uint32_t highest_seen) {
    // One false claim must not use the terms up. A true one is passed in several steps.
    constexpr std::uint64_t kLongestStep = 1000;
    const std::uint64_t own = managers_.version.term;
    const std::uint64_t next = std::clamp<std::uint64_t>(highest_seen, own, own + kLongestStep) + 1;
    managers_.version = {static_cast<std::uint32_t>(std::min<std::uint64_t>(next, UINT32_MAX)), 0};
    managers_.is_foreign = false;
    is_source_ = true;
    save_managers();
    on_change_();
}

SharedState State::shared() const {
    PartitionsPtr partitions = partitions_;
    if (!partitions && partition_damage_.empty()) partitions = open_partitions();
    return {managers_.version, orders_,      partitions,      hosts_,    routing_,  lfts_, registrations_, held_,
            lids_.given(),     lids_.lids(), keys_.records(), partners_, hardware_, jobs_};
}

void State::take(const SharedState& other) {
    if (other.orders) take_orders(*other.orders);
    if (other.jobs) take_jobs(*other.jobs);
    if (other.hardware) remember_hardware(with_dismissals(hardware_, other.hardware->dismissed));
    for (const Guid master : other.former_masters) remember_master(master);
    if (other.managers)
        for (const auto& [guid, name] : other.managers->ports) remember_partner(guid, name);
    if (other.version <= managers_.version) return;
    if (other.partitions) remember_partitions(other.partitions);
    take_records(other);
}

void State::take_records(const SharedState& other) {
    const auto replace = [this](auto& own, const auto& copy) {
        if (!copy || own == copy) return;
        own = copy;
        save(own);
    };
    if (other.hosts && *other.hosts != *hosts_) replace(hosts_, other.hosts);
    if (other.hardware) replace(hardware_, with_dismissals(other.hardware, hardware_->dismissed));
    // After a split, the record of the larger part says more about the tables on the wire.
    const bool has_routed_more = is_source_ && lfts_ && other.lfts && lfts_->size() > 2 * other.lfts->size();
    if (!has_routed_more) replace(routing_, other.routing);
    replace(registrations_, other.registrations);
    if (other.lfts && !has_routed_more) lfts_ = other.lfts;
    if (other.held) held_ = other.held;
    if (other.keys && other.keys != counted_keys_) keys_.take(*other.keys);
    counted_keys_ = other.keys;
    take_lids(other);
    is_source_ = false;
    managers_.version = other.version;
    save_managers();
    on_change_();
}

void State::forget_subnet() {
    is_source_ = false;
    writer_ = 0;
    hosts_ = std::make_shared<const KnownHosts>();
    save(hosts_);
    remember_hardware(std::make_shared<const Hardware>());
    remember_jobs({});
    routing_ = nullptr;
    registrations_ = nullptr;
    lfts_ = nullptr;
    held_ = nullptr;
    remember_partitions(open_partitions());
    set_orders({});
    managers_ = {};
    note_new_partners();
}

void State::mark_foreign() {
    remember_hardware(std::make_shared<const Hardware>());
    managers_.former_masters.clear();
    managers_.partners = {};
    managers_.is_foreign = true;
    note_new_partners();
}

void State::take_lids(const SharedState& other) {
    if (!other.given_lids || !other.remembered_lids || other.given_lids == counted_lids_) return;
    counted_lids_ = other.given_lids;
    LidMap lids = *other.given_lids;
    for (const auto& port : *other.remembered_lids)
        if (!lids_.lids()->contains(port.first)) lids.insert(port);
    lids_.remember(lids);
}

bool State::has_stood_by_for(Guid master) const { return std::ranges::count(managers_.former_masters, master) > 0; }

void State::remember_master(Guid master) {
    if (has_stood_by_for(master)) return;
    std::vector<Guid>& masters = managers_.former_masters;
    if (masters.size() >= kMostMasters) masters.erase(masters.begin());
    masters.push_back(master);
    save_managers();
}

void State::forget_master(Guid master) {
    if (std::erase(managers_.former_masters, master) > 0) save_managers();
}

void State::remember_partner(Guid guid, const std::string& name) {
    auto& ports = managers_.partners.ports;
    if (std::ranges::count(ports, std::pair{guid, name}) > 0) return;
    std::erase_if(ports, [&](const auto& partner) { return partner.first == guid; });
    if (ports.size() >= kMostMasters) ports.erase(ports.begin());
    ports.emplace_back(guid, name);
    note_new_partners();
}

void State::forget_partner(Guid guid) {
    if (std::erase_if(managers_.partners.ports, [&](const auto& partner) { return partner.first == guid; }) > 0)
        note_new_partners();
}

void State::note_new_partners() {
    partners_ = std::make_shared<const KnownManagers>(managers_.partners);
    save_managers();
    on_change_();
}

void State::save_managers() { save(std::make_shared<const ManagerRecords>(managers_)); }

}  // namespace weft
