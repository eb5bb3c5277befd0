#pragma once

#include "mad/constants.hpp"

namespace weft {

/// The modifiers of a Set of SMInfo.
enum class SmCommand : std::uint32_t { handover = 1, acknowledge = 2, disable = 3, standby = 4, discover = 5 };

/// The two have different marks, since another manager may answer with the unused bytes of the request.
enum class SmInfoIn { request, reply };

struct SmInfo {
    Guid guid = 0;
    std::uint64_t key = 0;
    std::uint32_t activity = 0;
    unsigned priority = 0;
    SmState state = SmState::not_active;
    /// It answers however busy it is, so its silence means death. Marked in bytes that the attribute leaves unused.
    bool is_weft = false;
    /// In a reply: the request carried the M_Key that this manager derives for its own port, so both have one seed.
    bool derives_m_key = false;

    static SmInfo decode(const Attribute& data, SmInfoIn where);
    Attribute encode(SmInfoIn where = SmInfoIn::request) const;
    /// The higher priority wins, then the lower GUID.
    bool outranks(const SmInfo& other) const {
        return priority != other.priority ? priority > other.priority : guid < other.guid;
    }
};

}  // namespace weft
