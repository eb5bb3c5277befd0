// The part of UFM's REST API that ib-kubernetes uses, for a client that has logged in.
#pragma once

#include "daemon/servers/http_message.hpp"
#include "manager/manager.hpp"

namespace weft::ufm {

constexpr std::size_t kLongestBody = std::size_t{1} << 20;

struct Answer {
    /// Unless `order` will bring it.
    http::Reply reply;
    /// Empty, or to be called on the loop. It queues the order, and responds once, when that is done.
    std::function<void(Manager&, std::function<void(http::Reply)> respond)> order;
    /// The record of an order that `reply` refuses.
    std::optional<Event> refused;
};

/// Takes anything. It reads only `status`, so it may run on any thread.
Answer answer(const http::Request& request, std::string_view user, const Status& status);

}  // namespace weft::ufm
