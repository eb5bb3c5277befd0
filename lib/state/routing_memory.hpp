#pragma once

#include "base/log.hpp"
#include "mad/attribute.hpp"
#include "state/store.hpp"

namespace weft {

/// What a restart needs to know about the tables on the wire. The tables themselves are read back.
struct RoutingRecord {
    /// Of the configured engines and their options.
    std::uint64_t fingerprint = 0;
    std::string engine;
    std::string explanation;
    /// The engine assigned SLs or brought SL2VL maps.
    bool uses_lanes = false;
    /// Another manager wrote the tables, and we kept them.
    bool is_foreign = false;
    Bytes memo;
    bool operator==(const RoutingRecord&) const = default;
};

/// One JSON file per local port. Trouble with it is only a warning.
class RoutingMemory {
public:
    RoutingMemory(Store& store, Log& log, Guid local_port);
    const std::optional<RoutingRecord>& record() const { return record_; }
    void remember(const RoutingRecord& record);

private:
    Store& store_;
    Log& log_;
    std::string name_;
    std::optional<RoutingRecord> record_;
    bool unsaved_ = false;
};

}  // namespace weft
