#pragma once

#include "manager/order.hpp"
#include "state/state.hpp"

namespace weft {

/// The settings in force: the configured ones, with the partitions that were stored or adopted where they have none,
/// and the operators' orders on top.
class LivePolicy {
public:
    /// `on_change` is called whenever there are new settings, from the first `configure` on.
    LivePolicy(State& state, EventSink& events, Action on_change)
        : state_(state), events_(events), on_change_(std::move(on_change)) {}

    /// A null `router` keeps the engines. Throws an Error, and changes nothing, if there are no partitions to use.
    void configure(Settings settings, std::shared_ptr<const routing::Router> router);
    /// Only while none are configured.
    void adopt(const State::PartitionsPtr& partitions);
    /// For a drain, its end, or a change to a partition.
    void steer(const Order& order, bool is_master);
    /// Forgets the revocations that the ports of `snapshot` have taken.
    void note_programmed(const Snapshot& snapshot);

    const std::shared_ptr<const Settings>& settings() const { return settings_; }
    /// With every key set to 0.
    const std::shared_ptr<const Settings>& public_settings() const { return public_settings_; }
    const std::shared_ptr<const routing::Router>& router() const { return router_; }
    bool has_configured_partitions() const { return configured_.partitions != nullptr; }

private:
    void apply(const State::PartitionsPtr& partitions, policy::Steering steering);
    void report_hidden_partitions();

    State& state_;
    EventSink& events_;
    Action on_change_;
    Settings configured_;
    std::shared_ptr<const routing::Router> router_;
    std::shared_ptr<const Settings> settings_;
    std::shared_ptr<const Settings> public_settings_;
};

}  // namespace weft
