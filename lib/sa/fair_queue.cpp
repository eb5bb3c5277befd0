#include "sa/fair_queue.hpp"

namespace weft::sa {

bool FairQueue::push(Lid port, const Request& request, Time now) {
    if (const auto repeated = heard_.find(key_of(request)); repeated != heard_.end()) {
        repeated->second = now;
        return true;
    }
    if (heard_.size() >= most_) return false;
    std::deque<Request>& own = waiting_[port];
    if (own.size() >= most_per_port_) return false;
    if (own.empty()) turns_.push_back(port);
    own.push_back(request);
    heard_.emplace(key_of(request), now);
    return true;
}

std::optional<Request> FairQueue::pop(Time now) {
    while (!turns_.empty()) {
        const Lid port = turns_.front();
        turns_.pop_front();
        std::deque<Request>& own = waiting_.at(port);
        const Request request = own.front();
        own.pop_front();
        if (own.empty())
            waiting_.erase(port);
        else
            turns_.push_back(port);
        if (now - heard_.extract(key_of(request)).mapped() <= kStaleAfter) return request;
    }
    return std::nullopt;
}

}  // namespace weft::sa
