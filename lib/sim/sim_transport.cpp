#include "sim/sim_transport.hpp"

#include <cstring>

#include "base/error.hpp"
#include "sim/endpoint.hpp"

namespace weft::sim {
namespace {
/// The kernel drops what arrives beyond this many unread messages.
constexpr std::size_t kMostUnread = 200'000;
}  // namespace

SimTransport::SimTransport(Network& network, PortRef port)
    : network_(network),
      world_(*network.world_),
      port_(port),
      reader_(world_.events.scheduler()),
      loss_notice_(world_.events.scheduler()) {}

SimTransport::~SimTransport() = default;

LocalPort SimTransport::local_port() const { return {"sim0", port_.number, world_.fabric[port_].guid}; }

void SimTransport::open(Receiver receiver) {
    if (removed_ || !world_.devices[port_.node].powered)
        refuse("open the umad device", ENODEV, "the simulated device has gone");
    auto endpoint = std::make_unique<Endpoint>(network_, port_, 1);
    const bool only_watches = receiver.only_watches;
    const bool is_free =
        only_watches ||
        endpoint->claim(
            {Claim::of(MadClass::directed, {Method::get, Method::set}),
             Claim::of(MadClass::lid_routed, {Method::get, Method::set, Method::trap}),
             Claim::of(MadClass::administration, {Method::get, Method::set, Method::get_table, Method::get_trace_table,
                                                  Method::get_multi, Method::remove})},
            [this](const Message& message) { receive(message); });
    if (const int error = is_free ? refusal_ : EINVAL)
        refuse("register for SMPs", error,
               error == EPROTONOSUPPORT ? "this port has no QP0, as on a virtual function: choose another with -g"
                                        : "is another subnet manager running on this port?");
    if (!only_watches && !endpoint->hold_is_sm())
        refuse("open the issm device", EAGAIN, "another subnet manager is running on this port");
    close();
    receiver_ = std::make_shared<const Receiver>(std::move(receiver));
    endpoint_ = std::move(endpoint);
    endpoint_->watch_device([this] { lose_device(); });
}

void SimTransport::close() {
    endpoint_.reset();
    receiver_.reset();
    backlog_.clear();
    reader_.stop();
    loss_notice_.stop();
}

std::error_code SimTransport::send(const Address& to, ByteView mad, Patience patience) {
    const Mad header = Mad::from(mad);
    const bool has_agent =
        header.is_smp() || header.mad_class() == MadClass::administration || header.is_device_service();
    if (!receiver_ || !has_agent) return std::make_error_code(std::errc::no_such_device);
    if (!endpoint_) return std::make_error_code(std::errc::io_error);
    return endpoint_->send(to, mad, patience, [this](const Message& message) { receive(message); });
}

void SimTransport::remove_device() {
    removed_ = true;
    if (endpoint_) lose_device();
}

void SimTransport::lose_device() {
    endpoint_.reset();
    backlog_.clear();
    loss_notice_.start({}, [receiver = receiver_] {
        if (receiver->lost) receiver->lost(std::strerror(EIO));
    });
}

void SimTransport::thaw() {
    frozen_ = false;
    reader_.start({}, [this] { read_backlog(); });
}

void SimTransport::inject(Message message) {
    if (!endpoint_) return;
    backlog_.push_back(std::move(message));
    reader_.start({}, [this] { read_backlog(); });
}

void SimTransport::receive(const Message& message) {
    if (!frozen_ && backlog_.empty())
        hand_over(message);
    else if (backlog_.size() < kMostUnread || message.timed_out)
        backlog_.push_back(message);
}

/// One message at a time, since any of them may lead to our destruction.
void SimTransport::read_backlog() {
    if (frozen_ || backlog_.empty()) return;
    const Message message = std::move(backlog_.front());
    backlog_.pop_front();
    reader_.start({}, [this] { read_backlog(); });
    hand_over(message);
}

void SimTransport::hand_over(const Message& message) const {
    const std::shared_ptr<const Receiver> receiver = receiver_;
    const Mad header = Mad::from(message.mad);
    const bool is_administration = header.mad_class() == MadClass::administration || header.is_device_service();
    if (const auto& handler = is_administration ? receiver->administration : receiver->smp) handler(message);
}

void SimTransport::refuse(std::string_view what, int error, std::string_view advice) const {
    fail("{} port {}: cannot {}: {} (errno {}); {}", local_port().device, port_.number, what, std::strerror(error),
         error, advice);
}

}  // namespace weft::sim
