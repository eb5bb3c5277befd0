#include "state/store.hpp"

namespace weft {
namespace {
constexpr auto kRetryInterval = 10s;
}  // namespace

Store::Store(Files& files, Scheduler& scheduler, EventSink& events, Action on_written)
    : scheduler_(scheduler),
      events_(events),
      on_written_(std::move(on_written)),
      backlog_(std::make_shared<Backlog>(files)),
      retry_(scheduler) {}

std::string Store::Backlog::write() {
    std::unique_lock lock(mutex);
    std::map<std::string, Files::Edit> taken = std::exchange(edits, {});
    lock.unlock();
    std::string cause;
    std::erase_if(taken, [&](const auto& file) {
        try {
            files.update(file.first, file.second);
            return true;
        } catch (const Error& error) {
            if (cause.empty()) cause = error.what();
            return false;
        }
    });
    // A newer edit stays in place of one that has failed.
    lock.lock();
    edits.merge(taken);
    return cause;
}

void Store::save(const std::string& name, Files::Edit edit) {
    std::unique_lock lock(backlog_->mutex);
    backlog_->edits[name] = std::move(edit);
    lock.unlock();
    ++saves_;
    has_new_edits_ = true;
    start_writing();
}

void Store::start_writing() {
    if (is_writing_) return;
    is_writing_ = true;
    has_new_edits_ = false;
    retry_.stop();
    const auto error = std::make_shared<std::string>();
    scheduler_.offload(
        WorkQueue::storage, [error, backlog = backlog_] { *error = backlog->write(); },
        [this, error, saves = saves_, alive = std::weak_ptr(alive_)] {
            if (alive.expired()) return;
            is_writing_ = false;
            if (error->empty()) stored_ = saves;
            note_result(*error);
            if (!error_.empty()) retry_.start(kRetryInterval, [this] { start_writing(); });
            if (has_new_edits_) start_writing();
            on_written_();
        });
}

std::future<std::string> Store::flush() {
    const auto result = std::make_shared<std::promise<std::string>>();
    scheduler_.offload(
        WorkQueue::storage, [result, backlog = backlog_] { result->set_value(backlog->write()); }, [] {});
    return result->get_future();
}

void Store::note_result(const std::string& error) {
    if (!error.empty() && error_.empty())
        events_.emit(event::kStorageProblem, "cannot store the state: {}; running ports keep their LIDs all the same",
                     error);
    error_ = error;
}

}  // namespace weft
