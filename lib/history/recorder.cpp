#include "history/recorder.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "history/stored_reader.hpp"
#include "history/writer.hpp"

namespace weft::history {

Recorder::Recorder(Options options) : inbox_(std::make_shared<Inbox>()), losses_(std::make_shared<RecentLosses>()) {
    const auto file = std::make_shared<HistoryFile>(options.path, options.earlier_paths);
    reader_ = make_reader(file, inbox_, losses_);
    const int niceness = std::max(options.niceness, getpriority(PRIO_PROCESS, 0));
    writer_ = std::make_unique<Writer>(std::move(options), file, *inbox_, *losses_);
    thread_ = std::thread([this, niceness] {
        setpriority(PRIO_PROCESS, gettid(), niceness);
        writer_->run();
    });
}

Recorder::~Recorder() {
    inbox_->close();
    thread_.join();
}

void Recorder::add(WallTime run, const EventHistory::Entry& entry) {
    StoredEvent event = StoredEvent::of(run, entry);
    losses_->note(event);
    inbox_->add(std::move(event));
}

void Recorder::offer(Status status) {
    // The reader holds the inbox, which must not hold the reader.
    status.history = nullptr;
    inbox_->add(std::move(status));
}

void Recorder::flush() { inbox_->await_rest(); }

bool Recorder::finish(Duration patience) {
    inbox_->close();
    return inbox_->await_end(patience);
}

std::vector<std::string> Recorder::problems() const { return writer_->troubles().problems(); }

}  // namespace weft::history
