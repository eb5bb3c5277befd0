// A moment as named strings of bytes, so that one kind of difference serves all that it holds.
#pragma once

#include <map>

#include "history/packing.hpp"

namespace weft::history {

/// These numbers are stored.
enum class Part : std::uint8_t {
    standing = 0,
    figures = 1,
    steering = 2,
    known_hosts = 3,
    hardware = 4,
    job_routes = 5,
    last_round = 6,
    first_errors = 7,
    /// From here on they are of the snapshot.
    routing = 8,
    link_loads = 9,
    /// These two have one for each switch.
    routed_switch = 10,
    path_sls = 11,
    node_order = 12,
    /// These have one for each node that has such a thing.
    node = 13,
    lft = 14,
    groups = 15,
};

/// With the GUID of its node, or 0.
using PartKey = std::pair<Part, Guid>;
using PartBytes = std::shared_ptr<const Bytes>;

/// It collects the edits that turn what it was into what it is.
class Image {
public:
    /// Null if there is none.
    PartBytes find(Part part, Guid guid = 0) const;
    /// Throws Malformed if there is none.
    const Bytes& at(Part part, Guid guid = 0) const;
    std::vector<Guid> guids_of(Part part) const;
    /// Whether it shares all its parts of this kind and the later ones with `other`.
    bool shares_from(Part first, const Image& other) const;

    /// Null removes it.
    void put(PartKey key, PartBytes bytes);
    void put(PartKey key, Bytes bytes) { put(key, std::make_shared<const Bytes>(std::move(bytes))); }
    bool has_edits() const { return !edits_.bytes.empty(); }
    /// Whether an edit is of cables, their state, or LFTs.
    bool has_fabric_edits() const { return has_fabric_edits_; }
    Bytes take_edits();
    /// The edits that make it from nothing.
    Bytes whole() const;

    /// Throws Malformed. Only for an image that has had no `put`. Its copies do not change.
    void apply(ByteView edits);
    /// How many bytes a reader has to go through for the edits since `rebase`.
    std::size_t work() const { return work_; }
    void rebase() { work_ = 0; }

private:
    Bytes& writable(PartKey key);
    void note_edit(PartKey key, const Bytes* old, const Bytes* fresh);

    std::map<PartKey, PartBytes> parts_;
    Packer edits_;
    Guid last_guid_ = 0;
    bool has_fabric_edits_ = false;
    std::size_t work_ = 0;
};

}  // namespace weft::history
