#pragma once

#include <deque>
#include <map>

#include "base/scheduler.hpp"
#include "transport/transport.hpp"

namespace weft::sa {

struct Request {
    Address from;
    Mad mad;
    Time arrived{};
    /// When it was last repeated.
    Time heard = arrived;
};

/// Requests that wait for their answer. Requesters take turns, so one that floods delays only itself.
class FairQueue {
public:
    /// By then every client has given up, unless it has asked again.
    static constexpr Duration kStaleAfter = 5s;

    FairQueue(std::size_t most_per_port, std::size_t most) : most_per_port_(most_per_port), most_(most) {}

    /// `port` stands for the requester. Returns false if there is no room. A repeat takes none. No port gets more
    /// room than it leaves free, so that a few cannot shut the others out.
    bool push(Guid port, const Request& request, Time now);
    /// The next that is not stale.
    std::optional<Request> pop(Time now);
    bool empty() const { return turns_.empty(); }
    void clear() { *this = {most_per_port_, most_}; }

private:
    /// Source LID, source GUID if there is a GRH, QP and TID.
    using Key = std::tuple<Lid, Guid, std::uint32_t, std::uint64_t>;
    static Key key_of(const Request& request);

    bool has_room_for(Guid port) const;
    void drop_stale(Time now);

    std::size_t most_per_port_;
    std::size_t most_;
    std::unordered_map<Guid, std::deque<Request>> waiting_;
    std::deque<Guid> turns_;
    /// When each waiting request was last heard.
    std::map<Key, Time> heard_;
    Time next_search_for_stale_{};
};

}  // namespace weft::sa
