// The one sequence in which a plan goes onto the wire.
#pragma once

#include "multicast/table_writer.hpp"
#include "program/lft_writer.hpp"

namespace weft {

class Programming {
public:
    struct Hooks {
        /// A running host is about to get other P_Keys.
        Action before_pkeys_change;
        /// Returns whether the ports may get the M_Keys of the plan.
        std::function<TaskFor<bool>()> before_m_keys_change;
        /// The ports have their settings, and with them their M_Keys.
        Action ports_configured;
        /// The routes are in place, and hosts' links are about to be made Active.
        Action before_hosts_start;
    };

    /// Switches whose links change state are added to `look_again`.
    Programming(Writer& writer, multicast::TableWriter& multicast, Scope& look_again, Hooks hooks)
        : writer_(writer), multicast_(multicast), look_again_(look_again), hooks_(std::move(hooks)) {}

    Task run();
    /// While no engine can route the fabric: the ports' settings and P_Keys. A host's link is made Active if the tables
    /// in force already lead to it. No route changes, and no link between switches opens.
    Task run_without_routes();
    /// The whole plan is on the wire. Otherwise another sweep must go on with it.
    bool is_complete() const { return is_complete_; }
    /// The switches hold the plan's routes.
    bool has_routes() const { return has_routes_; }
    /// A device has turned out not to do what the plan counts on.
    bool needs_new_plan() const { return needs_new_plan_; }
    const LftFigures& figures() const { return figures_; }

private:
    /// Gives them their modes and tops. Returns false if a device does not do what the plan's groups count on.
    TaskFor<bool> prepare_switches(LftWriter& lfts);

    Writer& writer_;
    multicast::TableWriter& multicast_;
    Scope& look_again_;
    Hooks hooks_;
    bool is_complete_ = false;
    bool has_routes_ = false;
    bool needs_new_plan_ = false;
    LftFigures figures_;
};

}  // namespace weft
