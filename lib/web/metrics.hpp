#pragma once

#include "manager/status.hpp"

namespace weft::web {

/// The counters of each port are nearly all of a large fabric's metrics.
enum class PortMetrics { none, errors, all };

/// In Prometheus's text format. Dashboards rely on the names: add to them, and never rename one.
std::string metrics_text(const Status& status, PortMetrics ports);

}  // namespace weft::web
