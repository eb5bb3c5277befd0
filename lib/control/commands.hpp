// The control protocol. A request is one line, such as {"command":"path","from":"a","to":"b"}, and its answer is
// one line, {"result":...} or {"error":"..."}.
#pragma once

#include "manager/status.hpp"

namespace weft::control {

constexpr std::size_t kLongestRequest = 4096;

/// What a request may ask the manager to do.
enum class Order { none, sweep, reroute };

struct Answer {
    std::string line;
    Order order = Order::none;
};

/// Takes anything. It reads only `status`, so it may run on any thread; the caller carries out the order.
Answer answer(std::string_view request, const Status& status);
std::string error_answer(std::string_view cause);

}  // namespace weft::control
