// The control protocol. A request is one line, such as {"command":"path","from":"a","to":"b"}, and its answer is
// one line, {"result":...} or {"error":"..."}.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "control/caller.hpp"
#include "manager/manager.hpp"

namespace weft::control {

constexpr std::size_t kLongestRequest = 65536;

using Reply = std::function<void(std::string line)>;

struct Answer {
    /// Empty if only `work` can bring it. An order that is refused at once has both, so that it is recorded.
    std::string line;
    /// What the manager is to do, or empty. Call it on the loop. It calls `reply` once, for an order when that is done.
    std::function<void(Manager&, Reply reply)> work;
};

/// A request line, which may hold anything.
class ParsedRequest {
public:
    explicit ParsedRequest(std::string_view line);

    /// Whether the answer may take as long as the history does. No other answer reads its database.
    bool may_read_history() const;
    /// It reads only `status`, so it may run on any thread. `caller` is asked only about an order, for its record.
    Answer answer(const Status& status, const std::function<Caller()>& caller = {}) const;

private:
    std::shared_ptr<const nlohmann::ordered_json> fields_;
};

Answer answer(std::string_view request, const Status& status, const std::function<Caller()>& caller = {});
/// Whether the command exists, gives no order, and shows no file of the site.
bool is_read_only(std::string_view command);
std::string error_answer(std::string_view cause);

}  // namespace weft::control
