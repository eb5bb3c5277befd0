#pragma once

#include "model/lookup.hpp"
#include "tests/operations/desk.hpp"

namespace weft {

/// A running fabric whose model a test then changes by hand, for states that a manager passes through only briefly.
struct Prepared {
    explicit Prepared(const std::string& topology)
        : desk(topology), status(desk.sm->status()), fabric(status.snapshot->fabric()) {}

    PortRef port(std::string_view name) const { return find_end_port(fabric, name); }
    const Status& changed() {
        status.snapshot = std::make_shared<const Snapshot>(fabric, status.snapshot->tables());
        return status;
    }
    /// The result, or the refusal as text.
    Json ask(const std::string& command, Json request = Json::object()) {
        request["command"] = command;
        const Json line = Json::parse(control::answer(request.dump(), changed()).line);
        return line.contains("error") ? line["error"] : line.at("result");
    }

    Desk desk;
    Status status;
    Fabric fabric;
};

}  // namespace weft
