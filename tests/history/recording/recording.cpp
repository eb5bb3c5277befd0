#include "tests/history/recording/recording.hpp"

namespace weft {

Recording::Recording(ManagerHost& host, const Scheduler& clock) : host_(host), clock_(clock) {
    start_run();
    for (const Event& event : host.log.events) note(event);
    record();
    host.log.on_event = [this](const Event& event) { note(event); };
    host.on_change = [this] { record(); };
    host.on_end = [this] {
        record();
        start_run();
    };
}

Recording::~Recording() {
    host_.log.on_event = nullptr;
    host_.on_change = nullptr;
    host_.on_end = nullptr;
}

void Recording::start_run() {
    // Runs are told apart by the real time of their start.
    while (events_ && wall_now() == events_->started()) std::this_thread::yield();
    events_ = std::make_shared<EventHistory>();
    recorder_.emplace(history::Options{.path = path(), .keeps_free = 0});
    events_->watch([this](const EventHistory::Entry& entry) { recorder_->add(events_->started(), entry); });
}

void Recording::note(const Event& event) {
    if (event.kind.level <= Level::info) events_->add(event, clock_.date());
}

void Recording::record() {
    if (host_.running()) recorder_->offer(host_->status());
    recorder_->flush();
}

Status Recording::status() {
    record();
    Status status = host_->status();
    status.events = events_;
    status.history = recorder_->reader();
    return status;
}

const history::Reader& Recording::reader() {
    record();
    return *recorder_->reader();
}

}  // namespace weft
