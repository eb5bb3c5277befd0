#pragma once

#include <map>

#include "events/event.hpp"
#include "model/fabric.hpp"
#include "state/store.hpp"

namespace weft {

/// The M_Key of each port, in OpenSM's `guid2mkey`. A protected port does not say who it is until it is shown its
/// key, so OpenSM's `neighbors` keeps who was last seen behind each cable. Trouble with the files is only a warning.
class KeyMemory {
public:
    KeyMemory(const Files& files, Store& store, EventSink& events);

    std::optional<std::uint64_t> key_of(Guid port_guid) const;
    /// The key of whoever was behind this port of the device with this port GUID.
    std::optional<std::uint64_t> key_behind(Guid port_guid, std::uint8_t number) const;
    bool has_seen_keys() const { return has_seen_keys_; }
    /// Writes nothing on a subnet that has never had a key.
    void remember(const Fabric& fabric);

private:
    using End = std::pair<Guid, unsigned>;

    void save();

    Store& store_;
    std::map<Guid, std::uint64_t> keys_;
    std::map<End, End> neighbours_;
    /// Those of this run. The files may have newer records of other ports than we read.
    std::map<Guid, std::uint64_t> own_keys_;
    std::map<End, End> own_neighbours_;
    bool has_seen_keys_ = false;
};

}  // namespace weft
