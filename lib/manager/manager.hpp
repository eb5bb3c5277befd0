// The subnet manager: observe, plan, apply, publish. It sees the world only through what it is handed.
#pragma once

#include "config/settings.hpp"
#include "events/event.hpp"
#include "manager/order.hpp"
#include "manager/status.hpp"
#include "opensm/records.hpp"
#include "state/store.hpp"

namespace weft {

struct Environment {
    Transport& transport;
    Scheduler& scheduler;
    /// The SA's loop. It may be `scheduler`; if not, it must have stopped before the manager finishes or is destroyed.
    Scheduler& administration;
    EventSink& events;
    Store& store;
    /// Called on the loop after each sweep and each change of state. May be empty.
    Action on_change;
    /// Registrations to start from, in place of the stored ones.
    std::optional<Registrations> inherited;
};

/// Use it on the loop only. Destroying it leaves the fabric running.
class Manager {
public:
    /// Loads the engines, then opens the transport. Throws an Error, before any SMP, if either fails.
    Manager(Environment environment, Settings settings);
    ~Manager();

    /// Takes new settings and sweeps. Throws an Error, and keeps the old ones, if an engine cannot be loaded.
    void reload(Settings settings);
    /// Reads the whole fabric again, and writes what differs.
    void sweep();
    /// Drops the routes that were mended or adopted, and has the engines start afresh.
    void reroute();
    void obey(const Order& order);
    /// Stores what clients have registered, so that a restart need not ask them again. The last call.
    void finish();
    Status status() const;
    Records records() const;
    /// No sweep is running or about to.
    bool idle() const;

private:
    class Loop;
    std::unique_ptr<Loop> loop_;
};

}  // namespace weft
