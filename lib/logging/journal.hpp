// Events as entries of systemd's journal.
#pragma once

#include <string>
#include <vector>

#include "events/event.hpp"

namespace weft {

/// Whether systemd has connected this descriptor to its journal.
bool is_journal(int descriptor);

/// Each is NAME=VALUE. They are all of an entry's fields but its message and its tag.
std::vector<std::string> journal_fields(const Event& event);

/// It may block. False if the journal refuses the entry.
bool send_to_journal(std::vector<std::string> fields, std::string_view tag, std::string_view message);

}  // namespace weft
