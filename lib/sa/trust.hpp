// Which requests the SA drops without an answer: `sa_check_sgid_spoofing` and `sa_enhanced_trust_model`.
#pragma once

#include "events/event.hpp"
#include "sa/query.hpp"

namespace weft::sa {

/// Why the request is to be dropped, or empty.
std::string_view why_dropped(const Query& query, const Mad& request);

/// How many registrations of a kind the requester may have. `configured` is an `sa_etm_max_num_` key.
unsigned registration_limit(const Query& query, unsigned configured, unsigned built_in);

/// Logs one dropped request a minute, so that no host can fill the log.
class DropLog {
public:
    explicit DropLog(EventSink& events) : events_(events) {}

    void note(const Query& query, std::string_view cause);

private:
    EventSink& events_;
    Time quiet_until_{};
    std::uint64_t unlogged_ = 0;
};

}  // namespace weft::sa
