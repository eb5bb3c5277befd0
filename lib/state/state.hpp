// The one owner of all that outlives the daemon. It reads its files once, at the start, and from then on only writes,
// off the loop. Each record is immutable and shared, so other threads may keep what they are given.
// While this manager is the source of the state, each change raises its version.
#pragma once

#include "state/codec.hpp"
#include "state/key_memory.hpp"
#include "state/lid_memory.hpp"

namespace weft {

constexpr std::string_view kHowToDropPartitions =
    "to drop them, put 'Default=0x7fff, ipoib : ALL=full;' into the partition file and reload or restart";

/// Whether these say just what holds without a policy.
bool is_open(const policy::Partitions& partitions);

class State {
public:
    using PartitionsPtr = std::shared_ptr<const policy::Partitions>;

    /// Throws an Error if the operators' orders are damaged: to start without them could give ports rights that were
    /// taken from them. Trouble with other files is a warning.
    State(
        Files& files, Guid local_port, Scheduler& scheduler, EventSink& events, Action on_written = [] {});

    Store& store() { return store_; }
    const Store& store() const { return store_; }
    LidMemory& lids() { return lids_; }
    KeyMemory& keys() { return keys_; }

    /// Which host each port belonged to and where it was cabled, so that a port that is down or silent can still be
    /// taken out of a partition.
    const std::shared_ptr<const KnownHosts>& hosts() const { return hosts_; }
    /// A port that no partition names is forgotten once another has its place.
    void remember_hosts(const KnownHosts& seen, const policy::Partitions& partitions);

    /// Neither is ever null.
    const std::shared_ptr<const Hardware>& hardware() const { return hardware_; }
    const std::shared_ptr<const policy::Jobs>& jobs() const { return jobs_; }
    void remember_hardware(std::shared_ptr<const Hardware> hardware);
    void remember_jobs(policy::Jobs jobs);
    void take_jobs(const policy::Jobs& other);

    /// Those last in force, so that a file that is lost or emptied does not open the fabric up. Null if there are none.
    const PartitionsPtr& partitions() const { return partitions_; }
    /// The partitions to use, given the configured ones, which are null if nothing defines any. Never null.
    /// Throws an Error if it needs the stored ones, and those are damaged.
    PartitionsPtr choose_partitions(const PartitionsPtr& configured) const;
    /// These, configured or adopted, are now in force.
    void remember_partitions(const PartitionsPtr& partitions);

    const std::shared_ptr<const policy::Steering>& steering() const { return steering_; }
    const std::shared_ptr<const Orders>& orders() const { return orders_; }
    /// For `ordered`, see `Orders::change`.
    void remember_steering(policy::Steering steering, const std::vector<OrderSubject>& ordered = {});
    /// Every known manager has the orders.
    void drop_removals();

    /// Null if it is not known.
    const std::shared_ptr<const RoutingRecord>& routing() const { return routing_; }
    void remember_routing(RoutingRecord record);

    /// As they were stored at the start. The SA keeps them from then on.
    StoredRegistrations take_registrations() const { return registrations_ ? *registrations_ : StoredRegistrations{}; }
    void remember_registrations(StoredRegistrations registrations);

    /// These two are not stored. Null if they are not known.
    const std::shared_ptr<const SwitchLfts>& lfts() const { return lfts_; }
    const std::shared_ptr<const HeldLinks>& held_links() const { return held_; }
    /// After each sweep of a master. It also notices new LIDs and M_Keys.
    void remember_sweep(SwitchLfts lfts, HeldLinks held);

    StateVersion version() const { return managers_.version; }
    /// We are master, in a term above our own and `highest_seen`.
    void begin_term(std::uint32_t highest_seen);
    /// Called, perhaps from inside a change, when the orders or the version are new.
    void watch(Action on_change) { on_change_ = std::move(on_change); }
    SharedState shared() const;
    /// Merges the orders and the jobs, and takes the rest if its version is newer.
    void take(const SharedState& other);
    void take_orders(const Orders& other);
    /// All but the orders, the jobs and the partitions.
    void take_records(const SharedState& other);
    /// Drops all but the LIDs and M_Keys, which subnets share.
    void forget_subnet();
    /// The state is of another subnet. It stays in force for want of a better one, and becomes ours with a term.
    bool is_foreign() const { return managers_.is_foreign; }
    void mark_foreign();

    const KnownManagers& partners() const { return *partners_; }
    void remember_partner(Guid guid, const std::string& name);
    void forget_partner(Guid guid);

    bool has_stood_by_for(Guid master) const;
    void remember_master(Guid master);
    void forget_master(Guid master);

private:
    /// Nothing if the file is absent, or damaged, which is reported with its `consequence`.
    template <typename Record>
    std::optional<Record> load(const Files& files, std::string_view consequence) const;
    template <typename Record>
    void save(std::shared_ptr<const Record> record);
    void load_partitions(const Files& files);
    void load_steering(const Files& files);
    void set_orders(Orders orders);
    void take_lids(const SharedState& other);
    void save_managers();
    void note_new_partners();
    void note_change();

    Guid local_port_;
    /// Stamps the changes of this run to the orders.
    std::uint64_t writer_ = 0;
    Scheduler& scheduler_;
    EventSink& events_;
    Store store_;
    LidMemory lids_;
    KeyMemory keys_;
    std::shared_ptr<const KnownHosts> hosts_;
    std::shared_ptr<const Hardware> hardware_;
    std::shared_ptr<const policy::Jobs> jobs_;
    PartitionsPtr partitions_;
    /// Why the stored partitions cannot be read, or empty.
    std::string partition_damage_;
    std::shared_ptr<const Orders> orders_ = std::make_shared<const Orders>();
    std::shared_ptr<const policy::Steering> steering_{orders_, &orders_->steering};
    std::shared_ptr<const RoutingRecord> routing_;
    std::shared_ptr<const StoredRegistrations> registrations_;
    std::shared_ptr<const SwitchLfts> lfts_;
    std::shared_ptr<const HeldLinks> held_;
    /// As the version has counted them.
    std::shared_ptr<const LidMap> counted_lids_;
    std::shared_ptr<const KeyRecords> counted_keys_;
    ManagerRecords managers_;
    /// A copy of `managers_.partners`, for other threads.
    std::shared_ptr<const KnownManagers> partners_ = std::make_shared<const KnownManagers>();
    bool is_source_ = false;
    Action on_change_ = [] {};
};

}  // namespace weft
