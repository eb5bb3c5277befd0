#pragma once

#include "model/fabric.hpp"
#include "transport/transport.hpp"

namespace weft::sim {

constexpr std::uint32_t kManagementQKey = 0x80010000;
constexpr std::uint32_t kMulticastQp = 0xffffff;

/// A MAD or other datagram, with the headers that carry it.
struct Packet {
    Mad mad;
    /// The whole message, if it travels by RMPP. `mad` is then its beginning.
    std::shared_ptr<const Bytes> table;
    /// Set if it is no MAD. `mad` is then all zeros.
    std::shared_ptr<const Bytes> data;
    /// The end port that sends it.
    PortRef origin;
    /// The virtual ports that send it and, once it has arrived, receive it. 0 is the physical function.
    std::uint16_t origin_vport = 0;
    std::uint16_t destination_vport = 0;
    /// The sending program's agent number; 0 for a device.
    std::uint32_t sender = 0;
    bool is_from_adapter = false;
    Lid source_lid = kPermissiveLid;
    Lid destination_lid = kPermissiveLid;
    std::uint32_t source_qp = 0;
    std::uint32_t destination_qp = 0;
    std::uint8_t sl = 0;
    std::uint16_t pkey = kDefaultPKey;
    std::uint32_t qkey = kManagementQKey;
    /// Its GID is the destination's.
    std::optional<GlobalRoute> global;
    /// When this copy left its sender.
    Time sent_at{};

    bool is_multicast() const { return destination_lid >= kFirstMulticastLid && destination_lid != kPermissiveLid; }
};

}  // namespace weft::sim
