// The 256-byte management datagram, and its use as a subnet management packet (SMP).
#pragma once

#include <optional>
#include <string>

#include "mad/attribute.hpp"

namespace weft {

constexpr std::size_t kMadSize = 256;
constexpr std::size_t kMadHeaderSize = 24;

enum class MadClass : std::uint8_t {
    lid_routed = 0x01,
    administration = 0x03,
    performance = 0x04,
    congestion = 0x21,
    directed = 0x81
};

enum class Method : std::uint8_t {
    get = 0x01,
    set = 0x02,
    trap = 0x05,
    report = 0x06,
    trap_repress = 0x07,
    get_table = 0x12,
    get_trace_table = 0x13,
    get_multi = 0x14,
    remove = 0x15,
    get_response = 0x81,
    report_response = 0x86,
    get_table_response = 0x92,
};

enum class SmpAttribute : std::uint16_t {
    notice = 0x02,
    node_description = 0x10,
    node_info = 0x11,
    switch_info = 0x12,
    guid_info = 0x14,
    port_info = 0x15,
    pkey_table = 0x16,
    sl2vl = 0x17,
    vl_arbitration = 0x18,
    lft = 0x19,
    mft = 0x1b,
    hierarchy_info = 0x1e,
    sm_info = 0x20,
    // The rest are NVIDIA's.
    general_info = 0xff17,
    ar_info = 0xff20,
    ar_groups = 0xff21,
    ar_lft = 0xff23,
    mellanox_port_info = 0xff90,
    extended_node_info = 0xff91,
    virtualization_info = 0xffb0,
    vport_info = 0xffb1,
    vnode_info = 0xffb2,
    vport_state = 0xffb3,
    vnode_description = 0xffb4,
    vport_pkey_table = 0xffb6,
};

namespace status {
constexpr std::uint16_t kOk = 0;
constexpr std::uint16_t kBusy = 0x01;
constexpr std::uint16_t kBadVersion = 0x04;
constexpr std::uint16_t kUnsupported = 0x0c;
constexpr std::uint16_t kInvalidValue = 0x1c;
}  // namespace status

/// The exit ports of a directed route. It is empty for our own port.
class Route {
public:
    static constexpr std::size_t kMaxHops = 63;

    std::size_t hops() const { return hops_; }
    bool can_grow() const { return hops_ < kMaxHops; }
    ByteView ports() const { return {ports_.data(), hops_}; }
    /// Needs `can_grow()`.
    Route then(std::uint8_t port) const {
        Route longer = *this;
        longer.ports_.at(longer.hops_++) = port;
        return longer;
    }
    bool operator==(const Route&) const = default;

private:
    std::array<std::uint8_t, kMaxHops> ports_{};
    std::uint8_t hops_ = 0;
};

struct Mad : WireBytes<kMadSize> {
    static constexpr std::size_t kSmpDataOffset = 64;
    static constexpr std::size_t kInitialPathOffset = 128;
    static constexpr std::size_t kReturnPathOffset = 192;

    /// Takes the first 256 bytes, and pads with zeros if there are fewer.
    static Mad from(ByteView message);
    static Mad request(MadClass mad_class, Method method, std::uint16_t attribute, std::uint32_t modifier = 0);
    static Mad directed(const Route& route, Method method, SmpAttribute attribute, std::uint32_t modifier = 0);

    MadClass mad_class() const { return MadClass{bytes[1]}; }
    Method method() const { return Method{bytes[3]}; }
    void set_method(Method method) { bytes[3] = static_cast<std::uint8_t>(method); }
    bool is_smp() const { return mad_class() == MadClass::lid_routed || mad_class() == MadClass::directed; }
    /// Whether it is for a device's own agent on QP 1.
    bool is_device_service() const {
        return mad_class() == MadClass::performance || mad_class() == MadClass::congestion;
    }
    bool is_response() const { return (*this)[IB_MAD_RESPONSE_F] || method() == Method::trap_repress; }
    bool has_known_version() const;
    /// Without the direction bit of a directed route.
    std::uint16_t status() const { return (*this)[IB_MAD_STATUS_F] & 0x7fff; }
    std::uint64_t tid() const { return wide(IB_MAD_TRID_F); }
    std::uint16_t attribute_id() const { return (*this)[IB_MAD_ATTRID_F]; }
    SmpAttribute smp_attribute() const { return SmpAttribute{attribute_id()}; }
    std::uint32_t modifier() const { return (*this)[IB_MAD_ATTRMOD_F]; }

    Attribute smp_data() const;
    void set_smp_data(const Attribute& data);
    /// The answer to this SMP. It keeps the hop pointer and both paths, without which it would not travel back.
    Mad smp_response(std::uint16_t status, const Attribute& data) const;
};

std::string attribute_name(SmpAttribute attribute);
std::string status_text(std::uint16_t status);

}  // namespace weft
