// The subnet manager: observe, elect, plan, program, publish. It sees the world only through what it is handed.
//
// A Manager owns the port, the election, the stored state, the SA, the queues of sweeps and orders, and one role:
// Master or Standby. Nothing that it does on the loop blocks, but for its constructor.
#pragma once

#include <future>

#include "config/settings.hpp"
#include "events/event.hpp"
#include "manager/order.hpp"
#include "manager/status.hpp"
#include "opensm/records.hpp"
#include "state/files.hpp"

namespace weft {

class LocalPorts;

struct Environment {
    Transport& transport;
    Scheduler& scheduler;
    /// The SA's loop. It may be `scheduler`; if not, it must have stopped before the manager finishes or is destroyed.
    Scheduler& administration;
    EventSink& events;
    /// They must outlive the work that the manager has given to `scheduler`.
    Files& files;
    /// Called on the loop after each sweep and each change of state. May be empty.
    Action on_change;
    /// Registrations to start from, in place of the stored ones.
    std::optional<Registrations> inherited;
    /// `transport` again, if the manager may move to another port of its host.
    LocalPorts* ports = nullptr;
};

/// Use it on the loop only. Destroying it leaves the fabric running.
class Manager {
public:
    /// Loads the engines, then opens the transport. Throws an Error, before any SMP, if either fails.
    Manager(Environment environment, Settings settings);
    ~Manager();

    /// Takes new settings and sweeps. `engines` are from `load_engines`, or null to keep those in use. Throws an Error,
    /// and keeps the old settings, if the new ones have no partitions and the stored ones are damaged.
    void reload(Settings settings, std::shared_ptr<const routing::Router> engines);
    /// Reads the whole fabric again, and writes what differs.
    void sweep();
    /// Drops the routes that were mended or adopted, and has the engines start afresh.
    void reroute();
    void submit(OrderRequest order);
    /// Logs what somebody has asked of this manager.
    void record(const Event& event);
    void hand_over(HandoverRequest request);
    /// The last call: stores all state, with what clients have registered. The result says why that failed, or is
    /// empty.
    std::future<std::string> finish();
    Status status() const;
    Records records() const;
    /// No sweep or order is running or about to.
    bool idle() const;

private:
    class Core;
    std::unique_ptr<Core> core_;
};

}  // namespace weft
