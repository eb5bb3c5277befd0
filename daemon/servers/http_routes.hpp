// What each URL means. Nothing here changes anything.
#pragma once

#include <functional>

#include "manager/status.hpp"

namespace weft::http {

struct Reply {
    unsigned code = 200;
    std::string_view content_type;
    std::string body;
};

Reply refusal(unsigned code, std::string_view cause);

/// Whether a Host header names this machine: by an address, as localhost, or by one of `names`, between commas. Any
/// other name may be one that a foreign page has pointed here, to read the fabric through an operator's browser.
bool is_our_host(std::string_view header, std::string_view names);

/// `status` is called only if the answer needs it.
Reply reply_to(std::string_view target, const std::function<Status()>& status);

}  // namespace weft::http
