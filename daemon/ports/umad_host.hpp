#pragma once

#include <list>

#include "control/places.hpp"
#include "events/event.hpp"
#include "manager/local_ports.hpp"
#include "umad/port_choice.hpp"

namespace weft {

/// This host's ports, for a manager that may move between them. It must outlive the transports that it gives.
class UmadHost final : public LocalPorts::Host {
public:
    /// The daemon holds the lock of `home`, and its control socket is named after that port.
    UmadHost(Guid home, std::function<std::vector<LocalPort>()> ports, control::Places places, Scheduler& loop,
             EventSink& log);
    UmadHost(const UmadHost&) = delete;
    UmadHost& operator=(const UmadHost&) = delete;
    ~UmadHost() override;

    std::vector<LocalPort> ports() const override { return ports_(); }
    std::shared_ptr<Transport> connect(const LocalPort& port, LocalPorts::Use use) override;

private:
    class Connection;

    void retire(Connection* connection);

    Guid home_;
    std::function<std::vector<LocalPort>()> ports_;
    /// Listing them asks the firmware, so it is done again only to manage a port that has appeared since.
    std::vector<HostPort> known_ports_;
    control::Places places_;
    Scheduler& loop_;
    EventSink& log_;
    /// They are closed once their readers have stopped, so that the loop does not wait for those.
    std::list<std::unique_ptr<Connection>> retired_;
    Timer closing_{loop_};
};

}  // namespace weft
