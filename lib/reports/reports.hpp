// A manager and its subnet as JSON. Each report is a function of an immutable status or snapshot, and sends no MAD.
// Scripts rely on these fields: add to them, and never rename one.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "manager/status.hpp"

namespace weft::control {

using Json = nlohmann::ordered_json;

Json status_report(const Status& status);
/// The one that answers comes first.
Json managers_report(const Status& status);
Json nodes_report(const Fabric& fabric);
/// `from` and `to` are as an operator names them. Throws an Error if either is unknown or there is no path.
Json path_report(const Snapshot& snapshot, const std::shared_ptr<const Settings>& settings, std::string_view from,
                 std::string_view to);

}  // namespace weft::control
