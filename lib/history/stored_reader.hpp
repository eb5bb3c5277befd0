#pragma once

#include "history/history_file.hpp"
#include "history/inbox.hpp"

namespace weft::history {

/// It may outlive the Recorder.
std::shared_ptr<const Reader> make_reader(std::shared_ptr<HistoryFile> file, std::shared_ptr<Inbox> inbox);

}  // namespace weft::history
