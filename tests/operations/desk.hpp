#pragma once

#include <nlohmann/json.hpp>

#include "control/commands.hpp"
#include "tests/lab/lab.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {

using Json = nlohmann::ordered_json;

/// A running fabric, and an operator at its control socket.
struct Desk {
    explicit Desk(Fabric fabric, Settings settings = lab_settings())
        : lab(std::move(fabric)), sm(lab.bring_up(std::move(settings))) {}
    explicit Desk(const std::string& topology = kWideTree, Settings settings = lab_settings())
        : lab(topology), sm(lab.bring_up(std::move(settings))) {}

    /// Sends a request. What it returns is null until the manager has answered.
    static std::shared_ptr<const Json> send(ManagerHost& manager, const std::string& command, Json request) {
        request["command"] = command;
        const auto result = std::make_shared<Json>();
        const auto take = [result](const std::string& text) {
            const Json line = Json::parse(text);
            *result = line.contains("error") ? line["error"] : line.at("result");
        };
        const control::Answer answer = control::answer(request.dump(), manager->status());
        if (answer.work)
            answer.work(*manager.operator->(), take);
        else
            take(answer.line);
        return result;
    }

    /// The result, once any order has been carried out, or the refusal as text.
    Json ask(ManagerHost& manager, const std::string& command, Json request = Json::object()) {
        const auto result = send(manager, command, std::move(request));
        if (!control::is_read_only(command)) lab.run_until_quiet();
        REQUIRE(!result->is_null());
        return *result;
    }
    Json ask(const std::string& command, Json request = Json::object()) { return ask(sm, command, std::move(request)); }
    std::string says(const std::string& command, Json request = Json::object()) {
        return ask(command, std::move(request)).dump();
    }

    /// The switch ports by which the devices send a packet from one host to another. Empty if it is lost.
    std::vector<PortRef> route(PortRef from, PortRef to) const {
        std::vector<PortRef> exits;
        for (PortRef at = lab.fabric()[from].peer; at != to; at = lab.fabric()[exits.back()].peer) {
            if (!at || !lab.fabric()[at.node].is_switch() || exits.size() > 32) return {};
            exits.push_back({at.node, lab.network.forward(at.node, lab.fabric()[to].lid())});
            if (exits.back().number == kNoPort) return {};
        }
        return exits;
    }

    Lab lab;
    ManagerHost& sm;
};

inline Settings counting_settings(std::vector<std::string> engines = {"ftree"}) {
    Settings settings = lab_settings(std::move(engines));
    settings.perfmgr = true;
    settings.perfmgr_sweep_time_s = 10;
    return settings;
}

}  // namespace weft
