#pragma once

#include "manager/status.hpp"

namespace weft::web {

enum class LinkCondition { down, inactive, drained, slow, active };
constexpr std::array<std::string_view, 5> kLinkConditions{"down", "inactive", "drained", "slow", "active"};

/// Of the link at a port of the status's snapshot.
LinkCondition condition_of(const Status& status, PortRef port);

}  // namespace weft::web
