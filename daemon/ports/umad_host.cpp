#include "daemon/ports/umad_host.hpp"

#include <filesystem>

#include "daemon/ports/port_lock.hpp"
#include "umad/umad_transport.hpp"

namespace weft {

class UmadHost::Connection {
public:
    Connection(const LocalPort& port, const std::optional<LocalPort>& gsi, Scheduler& loop)
        : transport_(port, loop, gsi) {}
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() {
        std::error_code ignored;
        if (!socket_link_.empty()) std::filesystem::remove(socket_link_, ignored);
    }

    /// Keeps other daemons off a spare port, and lets `weftctl -g` find us by its GUID.
    void reserve(const control::Places& places, Guid home, EventSink& log) {
        const LocalPort port = transport_.local_port();
        lock_.emplace(places.lock_path(port.guid), port, log);
        socket_link_ = places.socket_path(port.guid);
        std::error_code ignored;
        std::filesystem::remove(socket_link_, ignored);
        std::filesystem::create_symlink(std::filesystem::path(places.socket_path(home)).filename(), socket_link_,
                                        ignored);
    }
    UmadTransport& transport() { return transport_; }

private:
    std::optional<PortLock> lock_;
    std::string socket_link_;
    UmadTransport transport_;
};

UmadHost::UmadHost(Guid home, std::function<std::vector<LocalPort>()> ports, control::Places places, Scheduler& loop,
                   EventSink& log)
    : home_(home), ports_(std::move(ports)), places_(std::move(places)), loop_(loop), log_(log) {}

UmadHost::~UmadHost() = default;

std::shared_ptr<Transport> UmadHost::connect(const LocalPort& port, LocalPorts::Use use) {
    if (use == LocalPorts::Use::manage && !gsi_side(known_ports_, port)) known_ports_ = list_host_ports();
    auto made = std::make_unique<Connection>(port, gsi_side(known_ports_, port), loop_);
    if (use == LocalPorts::Use::manage && port.guid != home_) made->reserve(places_, home_, log_);
    const std::shared_ptr<Connection> connection(made.release(), [this](Connection* done) { retire(done); });
    return {connection, &connection->transport()};
}

void UmadHost::retire(Connection* connection) {
    retired_.emplace_back(connection);
    connection->transport().stop_receiving();
    if (!connection->transport().is_open()) return retired_.pop_back();
    closing_.start(2 * UmadTransport::kReadTimeout, [this] { retired_.clear(); });
}

}  // namespace weft
