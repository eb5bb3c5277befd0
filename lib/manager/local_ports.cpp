#include "manager/local_ports.hpp"

namespace weft {

void LocalPorts::open(Receiver receiver) {
    receiver_ = std::move(receiver);
    transport_->open(receiver_);
}

std::shared_ptr<Transport> LocalPorts::claim(const LocalPort& port) {
    std::shared_ptr<Transport> claimed = host_.connect(port, Use::manage);
    claimed->open(receiver_);
    return claimed;
}

void LocalPorts::enter(std::shared_ptr<Transport> claimed) {
    transport_ = std::move(claimed);
    port_ = transport_->local_port();
}

std::error_code LocalPorts::send(const Address& to, ByteView mad, Patience patience) {
    if (!transport_) return std::make_error_code(std::errc::no_such_device);
    return transport_->send(to, mad, patience);
}

}  // namespace weft
