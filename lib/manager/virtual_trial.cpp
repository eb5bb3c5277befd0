#include "manager/virtual_trial.hpp"

namespace weft {
namespace {

constexpr auto kLongestTurn = 5s;
constexpr auto kFirstTrialPause = 2s;
constexpr unsigned kMostTrialDoublings = 6;

}  // namespace

bool VirtualTrial::admit(const Place& place, Change change) {
    if (has_passed(change) || on_trial_ == place) return true;
    if (!timer_.running()) {
        give_turn(place);
        return true;
    }
    if (queued_.insert(place).second) queue_.push_back(place);
    return false;
}

void VirtualTrial::pass(Change change) {
    if (!passed_.insert(change).second) return;
    failures_ = 0;
    queued_.clear();
    for (const Place& place : std::exchange(queue_, {})) invite_(place);
}

void VirtualTrial::leave(const Place& place) {
    if (on_trial_ == place) call_next();
}

void VirtualTrial::fail(const Place& place) {
    if (on_trial_ != place) return;
    on_trial_.reset();
    timer_.start(kFirstTrialPause * (1U << std::min(failures_, kMostTrialDoublings)), [this] { call_next(); });
    ++failures_;
}

void VirtualTrial::give_turn(const Place& place) {
    on_trial_ = place;
    timer_.start(kLongestTurn, [this] { call_next(); });
}

void VirtualTrial::call_next() {
    on_trial_.reset();
    timer_.stop();
    if (queue_.empty()) return;
    const Place next = queue_.front();
    queue_.pop_front();
    queued_.erase(next);
    give_turn(next);
    invite_(next);
}

}  // namespace weft
