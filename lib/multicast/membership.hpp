#pragma once

#include <set>
#include <utility>

#include "multicast/tree.hpp"

namespace weft::multicast {

/// Who is attached to each MLID: the SA's members and, for a while after a takeover, the ports that the switches
/// were found serving. Those keep their traffic while they rejoin.
class Membership {
public:
    void update(Attachments&& changes);
    /// Takes on the ports in one block of a table that another manager, or an earlier run, has written.
    /// Returns whether there were any.
    bool inherit(const Tree& tree, std::uint32_t switch_number, const MulticastTable& table, unsigned block);
    /// The inherited receivers that the SA does not know.
    std::vector<Guid> strangers() const;
    void drop_inherited();

    std::vector<Attachment> of(Lid mlid) const;
    /// How many blocks it takes to hold every MLID of the SA.
    unsigned blocks() const;
    std::set<Lid> in_use() const;
    bool has_changes() const { return !changed_.empty(); }
    std::set<Lid> take_changes() { return std::exchange(changed_, {}); }

private:
    void confirm(Lid mlid);

    Attachments registered_;
    /// By MLID and port, whether it receives.
    std::map<Lid, std::map<Guid, bool>> inherited_;
    std::set<Lid> changed_;
};

}  // namespace weft::multicast
