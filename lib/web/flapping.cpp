#include "web/flapping.hpp"

#include "reports/event_reports.hpp"

namespace weft::web {
namespace {

constexpr unsigned kLossesOfAFlap = 3;
constexpr auto kFlapMemory = 15min;

}  // namespace

std::set<Place> flapping_ports(const Status& status) {
    if (!status.events) return {};
    const control::Json question{{"kind", event::kLinkDown.name},
                                 {"since", in_seconds(status.time - kFlapMemory)},
                                 {"until", in_seconds(status.time)}};
    const control::Json answer = control::events_report({question, status});
    std::map<Place, unsigned> losses;
    std::set<Place> flapping;
    for (const control::Json& loss : answer.at("events")) {
        for (std::size_t end = 0; end < loss.at("guids").size(); ++end) {
            const control::Json& number = loss.at("ports").at(end);
            if (number.is_null()) continue;
            const Place place{parse_number(loss.at("guids").at(end).get<std::string>()).value_or(0),
                              number.get<std::uint8_t>()};
            if (++losses[place] == kLossesOfAFlap) flapping.insert(place);
        }
    }
    return flapping;
}

}  // namespace weft::web
