#include "sa/requester.hpp"

namespace weft::sa {
namespace {
constexpr BitField kPrefixOfGid{0, 64};
constexpr BitField kGuidOfGid{64, 64};
}  // namespace

std::optional<Gid> gid_in(const Address& address) {
    if (!address.global) return std::nullopt;
    return Gid{kPrefixOfGid.read(address.global->gid), kGuidOfGid.read(address.global->gid)};
}

const EndPort* requester_at(const View& view, const Address& from) {
    const EndPorts& ports = view.end_ports();
    const std::optional<Gid> gid = gid_in(from);
    const EndPort* named = gid && view.is_on_subnet(*gid) ? ports.by_guid(gid->guid) : nullptr;
    return named && ports.is_at(*named, from.lid) ? named : ports.by_lid(from.lid);
}

Address address_of(const View& view, const EndPort& port, std::uint32_t qp) {
    Address address{port.lids.first, qp, static_cast<std::uint8_t>(view.fabric()[port.physical].info[IB_PORT_SMSL_F])};
    if (!port.virtual_port) return address;
    GlobalRoute global{.hop_limit = static_cast<std::uint8_t>(view.settings->virt_default_hop_limit)};
    kPrefixOfGid.write(global.gid, view.settings->subnet_prefix);
    kGuidOfGid.write(global.gid, port.guid);
    address.global = global;
    return address;
}

}  // namespace weft::sa
