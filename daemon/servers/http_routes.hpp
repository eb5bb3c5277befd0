// What each URL means. Nothing here changes anything.
#pragma once

#include <functional>

#include "daemon/servers/http_message.hpp"
#include "manager/status.hpp"

namespace weft::http {

/// Whether a Host header names this machine: by an address, as localhost, or by one of `names`, between commas. Any
/// other name may be one that a foreign page has pointed here, to read the fabric through an operator's browser.
bool is_our_host(std::string_view header, std::string_view names);

/// Whether the reply may take as long as the history does.
bool may_read_history(std::string_view target);

/// `status` is called only if the answer needs it.
Reply reply_to(std::string_view target, const std::function<Status()>& status);

}  // namespace weft::http
