#include "history/writer.hpp"

#include <SQLiteCpp/Transaction.h>

#include "base/text.hpp"
#include "history/counter_log.hpp"
#include "history/event_log.hpp"
#include "history/housekeeper.hpp"
#include "history/job_log.hpp"
#include "history/moment_log.hpp"

namespace weft::history {
namespace {
/// Then it is the turn of new records again.
constexpr Duration kLongestHousekeeping = 500ms;
}  // namespace

struct Writer::Logs {
    Logs(Database& opened, const Options& options)
        : database(opened), timeline(opened, options.longest_silence), housekeeper(opened, options.keeps_free) {}

    Database& database;
    Timeline timeline;
    Housekeeper housekeeper;
    MomentLog moments{database};
    CounterLog counters{database};
    JobLog jobs{database};
};

Writer::Writer(Options options, std::shared_ptr<HistoryFile> file, Inbox& inbox, RecentLosses& losses)
    : options_(std::move(options)), file_(std::move(file)), inbox_(inbox), losses_(losses) {}

Writer::~Writer() = default;

void Writer::run() {
    for (bool is_last = false; !is_last;) {
        Batch batch = inbox_.take();
        is_last = batch.is_last;
        try {
            serve_or_replace_file(batch);
        } catch (const std::exception& failure) {
            logs_.reset();
            troubles_.note(Troubles::kFailure,
                           fmt::format("cannot keep the history in {}: {}", file_->path(), printable(failure.what())));
            inbox_.note_failure(std::move(batch));
        }
    }
    close();
    inbox_.note_end();
}

void Writer::serve_or_replace_file(Batch& batch) {
    try {
        serve(batch);
    } catch (const std::exception& failure) {
        if (!shows_damage(failure) && !dynamic_cast<const Malformed*>(&failure)) throw;
        logs_.reset();
        aside_ = file_->set_aside();
        troubles_.note(Troubles::kDamage, fmt::format("the history was damaged, and starts anew: {}; remove {}",
                                                      printable(failure.what()), aside_));
        serve(batch);
    }
}

void Writer::serve(Batch& batch) {
    if (!batch.statuses.empty() && batch.statuses.back().settings)
        options_.limits = Limits::of(*batch.statuses.back().settings);
    const bool is_on = options_.limits.age.count() > 0;
    if (!is_on || file_->is_gone()) close();
    if (is_on) write(batch);
    const bool is_tidy = !is_on || batch.is_last || keep_house();
    if (!aside_.empty() && is_absent(aside_)) aside_.clear();
    if (aside_.empty()) troubles_.note(Troubles::kDamage, "");
    troubles_.note(Troubles::kShortage, is_on ? logs_->housekeeper.problem() : "");
    troubles_.note(Troubles::kFailure, "");
    inbox_.note_written();
    if (is_tidy) inbox_.note_rest();
}

void Writer::write(Batch& batch) {
    file_->check_readers();
    if (!logs_) logs_ = std::make_unique<Logs>(file_->database(), options_);
    if (!has_recalled_losses_) losses_.recall(logs_->database);
    has_recalled_losses_ = true;
    logs_->housekeeper.checkpoint(options_.limits);
    Timeline& timeline = logs_->timeline;
    SQLite::Transaction transaction(logs_->database);
    for (const Status& status : batch.statuses) {
        const bool starts_stretch = timeline.advance(status.time);
        logs_->jobs.add(status.jobs, timeline);
        if (logs_->counters.add(status.counters, timeline.tick())) logs_->housekeeper.note_round();
        logs_->moments.add(status, timeline, starts_stretch);
    }
    write_events(logs_->database, batch.events, timeline.tick());
    transaction.commit();
    batch.statuses.clear();
    batch.events.clear();
    troubles_.note_lost_events(std::exchange(batch.lost_events, 0));
}

bool Writer::keep_house() {
    const auto deadline = std::chrono::steady_clock::now() + kLongestHousekeeping;
    do {
        logs_->housekeeper.checkpoint(options_.limits);
        if (!logs_->housekeeper.step(options_.limits, logs_->timeline.tick())) return true;
    } while (std::chrono::steady_clock::now() < deadline);
    return false;
}

void Writer::close() {
    logs_.reset();
    file_->release();
}

}  // namespace weft::history
