#include "sim/client.hpp"

#include "base/error.hpp"
#include "sim/endpoint.hpp"
#include "sim/virtual_ports.hpp"

namespace weft::sim {
namespace {
constexpr BitField kTid{64, 64};
}  // namespace

Client::Client(Network& network, PortRef port, std::uint32_t qp) : Client(network, port, Function{}, qp) {}

Client::Client(Network& network, PortRef port, Function function, std::uint32_t qp)
    : fabric_(network.fabric()),
      port_(port),
      function_(function),
      endpoint_(std::make_unique<Endpoint>(network, port, qp, function)) {}

Client::~Client() = default;

Address Client::administrator() const {
    const Attribute& info = fabric_[port_].info;
    Address address{static_cast<Lid>(info[IB_PORT_SMLID_F]), 1, static_cast<std::uint8_t>(info[IB_PORT_SMSL_F])};
    if (!function_.requires_grh) return address;
    GidBytes& gid = address.global.emplace().gid;
    bytes_at(0, 8).write(gid, info.wide(IB_PORT_GID_PREFIX_F));
    bytes_at(8, 8).write(gid, kAdministratorGuid);
    return address;
}

void Client::listen(OnAnswer on_report) {
    if (!endpoint_->claim({Claim::of(MadClass::administration, {Method::report})}, std::move(on_report)))
        fail("{}: a program already listens for Reports on this QP", fabric_.name(port_));
}

std::error_code Client::send(const Address& to, ByteView mad, Patience patience, OnAnswer on_answer) {
    Bytes bytes(mad.begin(), mad.end());
    if (bytes.size() >= kMadHeaderSize && kTid.read(bytes) == 0) kTid.write(bytes, next_tid_++);
    return endpoint_->send(to, bytes, patience, std::move(on_answer));
}

}  // namespace weft::sim
