#pragma once

#include "tests/lab/members.hpp"
#include "tests/operations/desk.hpp"

namespace weft {

/// A tree with the preferred manager on node0, and another on node9, which is on the last leaf.
struct ManagerPair {
    using Configure = std::function<void(Settings&, const Lab&)>;

    /// `configure` is for both. Neither is started.
    explicit ManagerPair(const Configure& configure = {}) {
        first.settings.sm_priority = 9;
        for (ManagerHost* manager : {&first, &second})
            if (configure) configure(manager->settings, lab);
    }

    void start(ManagerHost& manager) {
        manager.start();
        settle();
    }
    void start_both() {
        start(first);
        start(second);
    }
    void settle() {
        lab.run_for(4s);
        lab.run_until_quiet();
    }
    /// Returns as soon as the manager has answered.
    Json ask(ManagerHost& manager, const std::string& command, Json request = Json::object()) {
        const auto result = Desk::send(manager, command, std::move(request));
        REQUIRE(lab.clock.run_until([&] { return !result->is_null(); }, 1min));
        return *result;
    }
    Json partition(ManagerHost& manager, const char* action, const char* name, const char* members,
                   const char* pkey = nullptr) {
        Json request{{"action", action}, {"name", name}, {"members", members}};
        if (pkey) request["pkey"] = pkey;
        Json answer = ask(manager, "partition", request);
        INFO(answer.dump());
        REQUIRE(answer.is_object());
        return answer;
    }
    Json hand_over(ManagerHost& master, const char* node) { return ask(master, "handover", {{"node", node}}); }

    bool holds(std::string_view host, std::uint16_t pkey) const {
        return std::ranges::count(lab.network.pkeys(lab.end_port(host)), pkey) > 0;
    }
    /// Whether any leaf sends a host's LID to this switch.
    bool is_routed_over(std::string_view name) const {
        for (const PortRef near : lab.fabric().linked_ports(lab.node(name))) {
            const PortRef far = lab.fabric()[near].peer;
            for (const PortRef host : lab.fabric().end_ports())
                if (host.number != 0 && lab.network.forward(far.node, lab.fabric()[host].lid()) == far.number)
                    return true;
        }
        return false;
    }
    /// Cuts the second manager's leaf off, or joins it again.
    void set_split(bool is_split) {
        for (const PortRef port : lab.as_built.linked_ports(lab.node("leaf3"))) {
            if (lab.as_built.is_trunk(port) && is_split) lab.network.cut(port);
            if (lab.as_built.is_trunk(port) && !is_split) lab.restore(port);
        }
        lab.run_for(15s);
        lab.run_until_quiet();
    }

    Lab lab{kTree};
    ManagerHost& first = lab.add_manager("node0");
    ManagerHost& second = lab.add_manager("node9");
};

inline void with_secret(Settings& settings, const Lab& /*lab*/) {
    settings.manager_secret = "0123456789abcdef0123456789abcdef";
}

inline std::string problems_of(const ManagerHost& manager) { return join(manager->status().problems, "\n"); }

}  // namespace weft
