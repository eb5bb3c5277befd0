#pragma once

#include <memory>

#include "transport/transport.hpp"

namespace weft {

/// The transport of a manager that may use several ports of its host. It is on one of them at a time.
class LocalPorts final : public Transport {
public:
    enum class Use { manage, watch };

    /// The daemon's or the simulator's side. None of its calls may block.
    class Host {
    public:
        virtual ~Host() = default;
        /// The ports that `guid` allows, in order of preference, whatever they are cabled to.
        virtual std::vector<LocalPort> ports() const = 0;
        /// A transport that is not yet open. It calls its receiver no more once it has been let go of.
        /// Throws an Error if another manager has reserved the port.
        virtual std::shared_ptr<Transport> connect(const LocalPort& port, Use use) = 0;
    };

    LocalPorts(Host& host, LocalPort first)
        : host_(host), port_(std::move(first)), transport_(host.connect(port_, Use::manage)) {}

    Host& host() const { return host_; }
    /// The first step of a move: opens `port` beside ours. Throws an Error with the cause.
    std::shared_ptr<Transport> claim(const LocalPort& port);
    /// The second. Sends fail from now on, and no other thread may make any until after the third.
    void leave() { transport_ = nullptr; }
    /// The third, with what `claim` gave.
    void enter(std::shared_ptr<Transport> claimed);

    LocalPort local_port() const override { return port_; }
    void open(Receiver receiver) override;
    void close() override { transport_->close(); }
    std::error_code send(const Address& to, ByteView mad, Patience patience) override;

private:
    Host& host_;
    LocalPort port_;
    std::shared_ptr<Transport> transport_;
    Receiver receiver_;
};

}  // namespace weft
