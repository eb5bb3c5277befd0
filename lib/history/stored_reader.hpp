#pragma once

#include "history/history_file.hpp"
#include "history/inbox.hpp"
#include "history/recent_losses.hpp"

namespace weft::history {

/// It may outlive the Recorder.
std::shared_ptr<const Reader> make_reader(std::shared_ptr<HistoryFile> file, std::shared_ptr<Inbox> inbox,
                                          std::shared_ptr<const RecentLosses> losses);

}  // namespace weft::history
