// The event that says who gave an order, and what came of it.
#pragma once

#include "control/caller.hpp"
#include "reports/request.hpp"

namespace weft::control {

class OrderRecord {
public:
    /// Takes any request that has a command.
    OrderRecord(const Request& request, Caller caller);

    /// `answer` has an "error" or a "result".
    Event event_for(const Json& answer) const;

private:
    Caller caller_;
    std::string command_;
    std::string asked_;
    /// The ID, if the order starts or ends a job.
    std::optional<std::string> job_;
    std::array<Place, 2> ends_{};
};

}  // namespace weft::control
