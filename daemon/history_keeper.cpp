#include "daemon/history_keeper.hpp"

namespace weft {
namespace {

constexpr auto kHeartbeat = 10s;
/// A repair comes first.
constexpr int kWriterNiceness = 10;

history::Options for_daemon(history::Options options, DaemonLog& log) {
    options.events = &log;
    options.longest_silence = 6 * kHeartbeat;
    options.niceness = kWriterNiceness;
    return options;
}

}  // namespace

HistoryKeeper::HistoryKeeper(history::Options options, DaemonLog& log, Scheduler& scheduler,
                             std::function<Status()> status)
    : log_(log), status_(std::move(status)), recorder_(for_daemon(std::move(options), log)), heartbeat_(scheduler) {
    log.events()->watch(
        [this, run = log.events()->started()](const EventHistory::Entry& entry) { recorder_.add(run, entry); });
}

HistoryKeeper::~HistoryKeeper() { log_.events()->watch({}); }

void HistoryKeeper::record(Status status) {
    recorder_.offer(std::move(status));
    heartbeat_.start(kHeartbeat, [this] { record(status_()); });
}

void HistoryKeeper::describe(Status& status) const {
    if (status.settings->history_days > 0) status.history = recorder_.reader();
    for (const std::string& trouble : recorder_.problems())
        status.problems.emplace_back(FindingCode("storage_problem"), trouble);
}

void HistoryKeeper::stop() {
    record(status_());
    heartbeat_.stop();
}

bool HistoryKeeper::finish(Duration patience) {
    log_.events()->watch({});
    return recorder_.finish(patience);
}

}  // namespace weft
