// A request and its answer, as the handlers of the SA's attributes see them.
#pragma once

#include "mad/sa.hpp"
#include "sa/aliases.hpp"
#include "sa/partitioning.hpp"
#include "transport/transport.hpp"

namespace weft::sa {

/// The end ports that a kind of record is about.
enum class Among : std::uint8_t {
    physical,
    /// Also the virtual ports that have a LID of their own, under `enable_virt_rec_ext`.
    listed,
    all,
};

struct Query {
    const View& view;
    const Aliases& aliases;
    /// The record in the request, padded to a full MAD.
    ByteView record;
    std::uint64_t mask;
    std::uint32_t modifier;
    bool wants_table;
    /// It has shown the `sa_key`.
    bool trusted;
    Address from;
    const EndPort& requester;
    Time now;

    const Snapshot& snapshot() const { return *view.snapshot; }
    const Fabric& fabric() const { return view.fabric(); }
    const EndPorts& end_ports() const { return view.end_ports(); }
    const Settings& settings() const { return *view.settings; }

    template <typename Field>
    bool has(const Field& field) const {
        return (mask & field.mask()) != 0;
    }
    std::uint64_t operator[](const BitField& field) const { return field.read(record); }
    Gid operator[](const GidComponent& field) const { return field.read(record); }
    /// `best` unless both selector and value are given.
    Selector selector(const Selected& field) const {
        return has(field.selector) && has(field.value) ? static_cast<Selector>((*this)[field.selector])
                                                       : Selector::best;
    }
    /// Compares the components in `compared`. `widths` gives the bits of each component, which follow each other.
    bool matches(ByteView candidate, std::span<const std::uint16_t> widths, std::uint64_t compared) const;

    /// The end port that has this GID, also as an alias.
    const EndPort* port_with(const Gid& gid) const {
        return view.is_on_subnet(gid) ? aliases.find(end_ports(), gid.guid) : nullptr;
    }
    /// Whether the requester shares a partition with the end port.
    bool sees(const EndPort& port) const { return share_partition(requester, port) || is_standby(); }
    /// The newest rate code that a record for this end port may have.
    unsigned newest_rate_code(const EndPort& port) const;
    /// Whether it sees the end port of a physical port, and for a switch's port also the host on it.
    bool sees_physical(PortRef port) const;
    bool sees_partition(std::uint16_t pkey) const { return is_standby() || own_key(requester.pkeys, pkey) != 0; }
    bool is_among(const EndPort& port, Among among) const;
    /// The visible end ports, or the one that the query names by any of its LIDs.
    std::vector<const EndPort*> visible_ports(const Component& lid, Among among = Among::physical) const;

private:
    /// A standby must copy the groups of every partition, whichever it is in.
    bool is_standby() const;
};

template <std::size_t Size>
std::array<std::uint8_t, Size> first_bytes(ByteView bytes) {
    std::array<std::uint8_t, Size> result{};
    std::copy_n(bytes.begin(), Size, result.begin());
    return result;
}

/// What fits a selector, of all that `offered` allows: a path or port can be used below what it offers, never above.
std::optional<unsigned> select(Selector selector, unsigned offered, unsigned asked);
/// Whether a value that cannot be changed fits a selector.
bool satisfies(Selector selector, unsigned actual, unsigned asked);

/// The records of a reply, laid out as they go on the wire, behind room for the header.
class Answer {
public:
    static constexpr std::size_t kLargestTable = std::size_t{32} << 20;

    explicit Answer(std::size_t record_size) : stride_((record_size + 7) / 8 * 8) {}
    static Answer of(ByteView record);
    static Answer refusal(std::uint16_t reason);

    /// Past the limit, the answer becomes "no resources".
    void add(ByteView record);
    bool is_refused() const { return status_ != status::kOk; }
    std::size_t count() const { return (bytes_.size() - kSaHeaderSize) / stride_; }
    std::size_t capacity() const { return kLargestTable / stride_; }
    Bytes into_reply(const Mad& request) &&;

private:
    std::size_t stride_;
    std::uint16_t status_ = status::kOk;
    Bytes bytes_ = Bytes(kSaHeaderSize);
};

/// The request sent back with a status.
Bytes error_reply(Mad request, std::uint16_t status);

}  // namespace weft::sa
