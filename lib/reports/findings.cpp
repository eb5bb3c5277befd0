#include "reports/findings.hpp"

namespace weft::control {

Json Findings::report() const {
    constexpr std::array kWords{"critical", "warning", "note"};
    std::vector<Entry> sorted = all_;
    std::ranges::stable_sort(sorted, {}, &Entry::severity);
    Json list = Json::array();
    for (const auto& [severity, code, finding] : sorted) {
        Json guids = Json::array();
        for (const Guid guid : finding.guids) guids.push_back(guid_text(guid));
        list.push_back({{"severity", kWords.at(static_cast<std::size_t>(severity))},
                        {"code", code.word()},
                        {"guids", std::move(guids)},
                        {"problem", finding.problem},
                        {"advice", finding.advice}});
    }
    return {{"findings", std::move(list)}};
}

}  // namespace weft::control
