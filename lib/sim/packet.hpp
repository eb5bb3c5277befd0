#pragma once

#include "model/fabric.hpp"
#include "transport/transport.hpp"

namespace weft::sim {

/// A MAD with the headers that carry it.
struct Packet {
    Mad mad;
    /// The whole message, if it travels by RMPP. `mad` is then its beginning.
    std::shared_ptr<const Bytes> table;
    /// The end port that sends it.
    PortRef origin;
    /// The sending program's agent number; 0 for a device.
    std::uint32_t sender = 0;
    Lid source_lid = kPermissiveLid;
    Lid destination_lid = kPermissiveLid;
    std::uint32_t source_qp = 0;
    std::uint32_t destination_qp = 0;
    std::uint8_t sl = 0;
    std::uint16_t pkey = kDefaultPKey;
    /// Its GID is the destination's.
    std::optional<GlobalRoute> global;
    /// When this copy left its sender.
    Time sent_at{};
};

}  // namespace weft::sim
