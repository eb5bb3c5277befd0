#pragma once

#include <map>

#include "events/event.hpp"
#include "model/fabric.hpp"
#include "state/key_seed.hpp"
#include "state/store.hpp"

namespace weft {

/// What a manager needs to get into protected ports. All of it is secret.
struct KeyRecords {
    /// The port GUID of a device, and a port number.
    using End = std::pair<Guid, unsigned>;

    /// By port GUID.
    std::map<Guid, std::uint64_t> keys;
    /// A port at protection level 2 does not say who it is until it is shown its key.
    std::map<End, End> neighbours;
    /// Those whose keys ports may hold, the latest first. They cover the ports that a change has reached unnoticed.
    std::vector<KeySeed> seeds;

    bool operator==(const KeyRecords&) const = default;
};

std::string encode_key_records(const KeyRecords& records);
/// Throws an Error, which shows no key, if the text is damaged, cut short or of a later format.
KeyRecords decode_key_records(const TextFile& file);

/// Keeps the records in OpenSM's `guid2mkey` and `neighbors`, and the seeds in a file of their own. Trouble with the
/// files is only a warning.
class KeyMemory {
public:
    KeyMemory(const Files& files, Store& store, EventSink& events);

    std::optional<std::uint64_t> key_of(Guid port_guid) const;
    /// The key of whoever was behind this port of the device with this port GUID.
    std::optional<std::uint64_t> key_behind(Guid port_guid, std::uint8_t number) const;
    bool has_seen_keys() const { return has_seen_keys_; }
    /// Never null. Each change makes a new one.
    const std::shared_ptr<const KeyRecords>& records() const { return records_; }

    /// Notes the keys that the ports hold, and that they may get those of `seed` from now on. Writes nothing on a
    /// subnet that has never had a key. Returns whether there is news to write.
    bool remember(const Fabric& fabric, const KeySeed& seed) { return remember(fabric, seed, fabric.node_ids()); }
    /// The same where only the ports of these nodes can have changed.
    bool remember(const Fabric& fabric, const KeySeed& seed, const std::vector<NodeId>& nodes);
    /// Merges and stores another manager's records, which win over ours.
    void take(const KeyRecords& records);
    /// Whether every seed is known to be on disk.
    bool has_stored_seeds();

private:
    /// `news` has what is to be added or replaced, and all the seeds. Returns whether anything has changed.
    bool merge(const KeyRecords& news);
    void save_ports();
    void save_seeds(std::vector<KeySeed> known);

    Store& store_;
    std::shared_ptr<const KeyRecords> records_;
    /// The keys and neighbours of this run. The files may have newer records of other ports than we read.
    KeyRecords own_;
    bool has_seen_keys_ = false;
    bool has_stored_seeds_ = true;
};

/// The M_Key that an end port holds. Nothing if it has not been read, or has hidden its key from all that we tried.
std::optional<std::uint64_t> held_m_key(const HeldPort& port);

}  // namespace weft
