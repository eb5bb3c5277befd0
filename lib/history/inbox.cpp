#include "history/inbox.hpp"

namespace weft::history {
namespace {
constexpr Duration kPauseAfterFailure = 5s;
}  // namespace

void Inbox::add(StoredEvent event) {
    const std::scoped_lock lock(mutex_);
    if (waiting_.events.size() < kMostEvents)
        waiting_.events.push_back(std::move(event));
    else
        ++waiting_.lost_events;
    ++added_;
    for_writer_.notify_one();
}

void Inbox::add(Status status) {
    const std::scoped_lock lock(mutex_);
    if (waiting_.statuses.size() < (is_failing_ ? 1 : kMostStatuses))
        waiting_.statuses.push_back(std::move(status));
    else
        std::swap(waiting_.statuses.back(), status);
    ++added_;
    for_writer_.notify_one();
}

void Inbox::close() {
    const std::scoped_lock lock(mutex_);
    waiting_.is_last = true;
    is_urgent_ = true;
    ++added_;
    for_writer_.notify_one();
}

bool Inbox::await_written(Duration patience) {
    std::unique_lock lock(mutex_);
    const std::uint64_t wanted = added_;
    return for_others_.wait_for(lock, patience, [&] { return written_ >= wanted || is_failing_ || has_ended_; });
}

void Inbox::await_rest() {
    std::unique_lock lock(mutex_);
    const std::uint64_t wanted = ++added_;
    is_urgent_ = true;
    for_writer_.notify_one();
    for_others_.wait(lock, [&] { return rested_ >= wanted || has_ended_; });
}

bool Inbox::await_end(Duration patience) {
    std::unique_lock lock(mutex_);
    return for_others_.wait_for(lock, patience, [&] { return has_ended_; });
}

Batch Inbox::take() {
    std::unique_lock lock(mutex_);
    if (is_failing_)
        for_writer_.wait_for(lock, kPauseAfterFailure, [&] { return is_urgent_; });
    else
        for_writer_.wait(lock, [&] { return added_ > rested_; });
    is_urgent_ = false;
    taken_ = added_;
    return std::exchange(waiting_, {});
}

void Inbox::note_written() {
    const std::scoped_lock lock(mutex_);
    written_ = taken_;
    is_failing_ = false;
    for_others_.notify_all();
}

void Inbox::note_rest() {
    const std::scoped_lock lock(mutex_);
    rested_ = taken_;
    for_others_.notify_all();
}

void Inbox::note_failure(Batch rest) {
    const std::scoped_lock lock(mutex_);
    for (StoredEvent& event : waiting_.events)
        if (rest.events.size() < kMostEvents)
            rest.events.push_back(std::move(event));
        else
            ++rest.lost_events;
    std::swap(waiting_.events, rest.events);
    waiting_.lost_events += rest.lost_events;
    if (waiting_.statuses.empty() && !rest.statuses.empty())
        waiting_.statuses.push_back(std::move(rest.statuses.back()));
    is_failing_ = true;
    rested_ = taken_;
    for_others_.notify_all();
}

void Inbox::note_end() {
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
    for_others_.notify_all();
}

}  // namespace weft::history
