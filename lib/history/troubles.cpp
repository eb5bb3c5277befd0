#include "history/troubles.hpp"

namespace weft::history {
namespace {
/// On a disk that is all but full, small records pass and large ones fail, in turns.
constexpr Duration kQuietAfterLogging = 10min;
}  // namespace

void Troubles::note(Kind kind, const std::string& problem) {
    Trouble& trouble = troubles_.at(kind);
    {
        const std::scoped_lock lock(mutex_);
        trouble.problem = problem;
    }
    if (!events_ || trouble.is_logged != problem.empty()) return;
    if (problem.empty()) {
        trouble.is_logged = false;
        if (kind == kFailure) events_->emit(event::kStorageProblem.at(Level::info), "the history is being kept again");
        return;
    }
    const auto now = std::chrono::steady_clock::now();
    if (trouble.last_logged && now - *trouble.last_logged < kQuietAfterLogging) return;
    trouble.is_logged = true;
    trouble.last_logged = now;
    events_->emit(event::kStorageProblem, "{}", problem);
}

void Troubles::note_lost_events(std::size_t count) {
    if (events_ && count > 0)
        events_->emit(event::kStorageProblem, "the history lacks {} events that could not be written in time", count);
}

std::vector<std::string> Troubles::problems() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> all;
    for (const Trouble& trouble : troubles_)
        if (!trouble.problem.empty()) all.push_back(trouble.problem);
    return all;
}

}  // namespace weft::history
