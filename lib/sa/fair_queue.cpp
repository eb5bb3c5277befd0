#include "sa/fair_queue.hpp"

#include "sa/requester.hpp"

namespace weft::sa {

FairQueue::Key FairQueue::key_of(const Request& request) {
    return {request.from.lid, gid_in(request.from).value_or(Gid{}).guid, request.from.qp, request.mad.tid()};
}

bool FairQueue::push(Guid port, const Request& request, Time now) {
    if (const auto repeated = heard_.find(key_of(request)); repeated != heard_.end()) {
        repeated->second = std::max(repeated->second, request.heard);
        return true;
    }
    if (!has_room_for(port)) drop_stale(now);
    if (!has_room_for(port)) return false;
    std::deque<Request>& own = waiting_[port];
    if (own.empty()) turns_.push_back(port);
    own.push_back(request);
    heard_.emplace(key_of(request), request.heard);
    return true;
}

bool FairQueue::has_room_for(Guid port) const {
    const auto own = waiting_.find(port);
    return (own == waiting_.end() ? 0 : own->second.size()) < std::min(most_per_port_, most_ - heard_.size());
}

/// Requests whose clients have timed out must not fill the queue while it is not being served.
void FairQueue::drop_stale(Time now) {
    if (now < next_search_for_stale_) return;
    next_search_for_stale_ = now + 1s;
    std::erase_if(heard_, [&](const auto& entry) { return now - entry.second > kStaleAfter; });
    for (auto& [port, own] : waiting_)
        std::erase_if(own, [&](const Request& request) { return !heard_.contains(key_of(request)); });
    std::erase_if(waiting_, [](const auto& entry) { return entry.second.empty(); });
    std::erase_if(turns_, [&](Guid port) { return !waiting_.contains(port); });
}

std::optional<Request> FairQueue::pop(Time now) {
    while (!turns_.empty()) {
        const Guid port = turns_.front();
        turns_.pop_front();
        std::deque<Request>& own = waiting_.at(port);
        Request request = own.front();
        own.pop_front();
        if (own.empty())
            waiting_.erase(port);
        else
            turns_.push_back(port);
        request.heard = heard_.extract(key_of(request)).mapped();
        if (now - request.heard <= kStaleAfter) return request;
    }
    return std::nullopt;
}

}  // namespace weft::sa
