// The control protocol. A request is one line, such as {"command":"path","from":"a","to":"b"}, and its answer is
// one line, {"result":...} or {"error":"..."}.
#pragma once

#include "manager/order.hpp"
#include "manager/status.hpp"

namespace weft::control {

constexpr std::size_t kLongestRequest = 65536;

struct Answer {
    std::string line;
    Order order;
};

/// Takes anything. It reads only `status`, so it may run on any thread; the caller carries out the order.
Answer answer(std::string_view request, const Status& status);
/// Whether the command exists, gives no order, and shows no file of the site.
bool is_read_only(std::string_view command);
std::string error_answer(std::string_view cause);

}  // namespace weft::control
