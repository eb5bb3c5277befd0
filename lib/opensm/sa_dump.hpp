// opensm-sa.dump: groups, aliases, services and subscriptions, as lines of `name=0x...` fields.
#pragma once

#include "base/text.hpp"
#include "opensm/records.hpp"

namespace weft::dump {

std::string sa_dump_text(const Records& records);
/// Throws an Error with file, line and cause.
Registrations read_sa_dump(const TextFile& file);

}  // namespace weft::dump
