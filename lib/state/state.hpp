// The one owner of all that outlives the daemon. It reads its files once, at the start, and from then on only writes,
// off the loop. Each record is immutable and shared, so other threads may keep what they are given.
#pragma once

#include "state/codec.hpp"
#include "state/key_memory.hpp"
#include "state/lid_memory.hpp"

namespace weft {

constexpr std::string_view kHowToDropPartitions =
    "to drop them, put 'Default=0x7fff, ipoib : ALL=full;' into the partition file and reload or restart";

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

    /// Those last in force, so that a file that is lost or emptied does not open the fabric up. Null if there are none.
    const PartitionsPtr& partitions() const { return partitions_; }
    /// The partitions to use, given the configured ones, which are null if nothing defines any. Never null.
    /// Throws an Error if it needs the stored ones, and those are damaged.
    PartitionsPtr choose_partitions(const PartitionsPtr& configured) const;
    /// These, configured or adopted, are now in force.
    void remember_partitions(const PartitionsPtr& partitions);

    const std::shared_ptr<const policy::Steering>& steering() const { return steering_; }
    void remember_steering(policy::Steering steering);

    /// Null if it is not known.
    const std::shared_ptr<const RoutingRecord>& routing() const { return routing_; }
    void remember_routing(RoutingRecord record);

    /// As they were stored at the start. The SA keeps them from then on.
    StoredRegistrations take_registrations() { return std::exchange(registrations_, {}); }
    void remember_registrations(StoredRegistrations registrations);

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

    Guid local_port_;
    EventSink& events_;
    Store store_;
    LidMemory lids_;
    KeyMemory keys_;
    std::shared_ptr<const KnownHosts> hosts_;
    PartitionsPtr partitions_;
    /// Why the stored partitions cannot be read, or empty.
    std::string partition_damage_;
    std::shared_ptr<const policy::Steering> steering_ = std::make_shared<const policy::Steering>();
    std::shared_ptr<const RoutingRecord> routing_;
    StoredRegistrations registrations_;
    FormerMasters masters_;
};

}  // namespace weft
