#pragma once

#include <optional>

#include "routing/sdk/engine_api.hpp"

namespace weft::routing {

/// A routing on SL 0 that the host does not see, so that it can be compared with another first.
class Draft {
public:
    explicit Draft(const Graph& graph);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    /// Takes no SLs or memo.
    Result& result() { return result_; }
    const InTree& multicast() const { return multicast_; }
    /// The explanation is put after `preface`.
    void submit(std::string_view preface, Result& result) const;

private:
    const Graph& graph_;
    std::vector<std::vector<std::uint8_t>> lfts_;
    std::vector<std::uint8_t*> rows_;
    InTree multicast_;
    std::vector<SwitchId> roots_;
    std::vector<std::uint8_t> port_classes_;
    std::vector<weft_vl_map> maps_;
    std::uint32_t class_count_ = 0;
    std::vector<std::pair<SwitchId, std::string>> places_;
    std::optional<std::uint32_t> left_to_host_;
    std::string explanation_;
    weft_routing abi_{};
    Result result_;
};

}  // namespace weft::routing
