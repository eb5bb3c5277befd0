#include "sa/query.hpp"

#include "model/virtual_ports.hpp"

namespace weft::sa {
namespace {

void make_response(Mad& mad, std::uint16_t status) {
    constexpr std::size_t kRmppAndKeySize = 20;
    mad.set(IB_MAD_STATUS_F, status);
    if (mad.method() == Method::set) mad.set_method(Method::get);
    if (mad.method() == Method::get_multi && SaAttribute{mad.attribute_id()} == SaAttribute::multipath_record)
        mad.set(IB_MAD_ATTRID_F, static_cast<std::uint16_t>(SaAttribute::path_record));
    mad.set(IB_MAD_RESPONSE_F, 1);
    std::fill_n(mad.bytes.begin() + kMadHeaderSize, kRmppAndKeySize, 0);
}

}  // namespace

bool Query::matches(ByteView candidate, std::span<const std::uint16_t> widths, std::uint64_t compared) const {
    unsigned offset = 0;
    for (std::size_t bit = 0; bit < widths.size(); offset += widths[bit++]) {
        if ((compared >> bit & 1) == 0) continue;
        for (unsigned done = 0; done < widths[bit]; done += 64) {
            const BitField piece{offset + done, std::min(widths[bit] - done, 64U)};
            if (piece.read(candidate) != piece.read(record)) return false;
        }
    }
    return true;
}

bool Query::is_standby() const {
    return trusted && requester.physical != fabric().local &&
           std::ranges::count(view.managers, requester.guid, &KnownManager::guid) > 0;
}

bool Query::sees_physical(PortRef port) const {
    const auto sees_end_port_of = [&](PortRef physical) {
        const EndPort* end_port = end_ports().of(physical);
        return end_port && sees(*end_port);
    };
    const PortRef peer = fabric()[port].peer;
    const bool faces_host = fabric()[port.node].is_switch() && peer && !fabric().is_trunk(port);
    return sees_end_port_of(port) && (!faces_host || sees_end_port_of(peer));
}

unsigned Query::newest_rate_code(const EndPort& port) const {
    const bool has_mask2 = fabric().can(port.physical, capability::kMask2);
    const std::uint32_t capabilities2 = has_mask2 ? fabric()[port.physical].info[IB_PORT_CAPMASK2_F] : 0;
    return std::min(weft::newest_rate_code(capabilities2), view.newest_rate_code());
}

bool Query::is_among(const EndPort& port, Among among) const {
    if (!port.virtual_port || among == Among::all) return true;
    return among == Among::listed && settings().enable_virt_rec_ext && port.virtual_port->needs_lid;
}

std::vector<const EndPort*> Query::visible_ports(const Component& lid, Among among) const {
    std::vector<const EndPort*> ports;
    if (has(lid)) {
        const EndPort* port = end_ports().by_lid((*this)[lid]);
        if (port && is_among(*port, among) && sees(*port)) ports.push_back(port);
        return ports;
    }
    for (const EndPort& port : end_ports().all())
        if (is_among(port, among) && sees(port)) ports.push_back(&port);
    return ports;
}

std::optional<unsigned> select(Selector selector, unsigned offered, unsigned asked) {
    switch (selector) {
        case Selector::greater: return offered > asked ? std::optional(offered) : std::nullopt;
        case Selector::less: return asked > 0 ? std::optional(std::min(offered, asked - 1)) : std::nullopt;
        case Selector::exactly: return offered >= asked ? std::optional(asked) : std::nullopt;
        default: return offered;
    }
}

bool satisfies(Selector selector, unsigned actual, unsigned asked) { return select(selector, actual, asked) == actual; }

Answer Answer::of(ByteView record) {
    Answer answer(record.size());
    answer.add(record);
    return answer;
}

void Answer::add(ByteView record) {
    if (count() == capacity()) {
        status_ = status::kNoResources;
        return;
    }
    bytes_.insert(bytes_.end(), record.begin(), record.end());
    bytes_.resize(bytes_.size() + stride_ - record.size());
}

Answer Answer::refusal(std::uint16_t reason) {
    Answer answer(1);
    answer.status_ = reason;
    return answer;
}

Bytes Answer::into_reply(const Mad& request) && {
    const bool is_table = request.method() == Method::get_table || request.method() == Method::get_multi;
    if (status_ == status::kOk && !is_table && count() != 1)
        status_ = count() == 0 ? status::kNoRecords : status::kTooManyRecords;
    if (status_ != status::kOk) return error_reply(request, status_);
    Mad header = request;
    make_response(header, status::kOk);
    header.set(IB_SA_ATTROFFS_F, count() == 0 ? 0 : stride_ / 8);
    if (is_table) {
        // Also for a short or empty table: without the flag it would be padded with phantom records.
        header.set(IB_SA_RMPP_VERS_F, 1);
        header.set(IB_SA_RMPP_TYPE_F, 1);
        header.set(IB_SA_RMPP_FLAGS_F, kRmppActive);
    } else {
        bytes_.resize(kMadSize);
    }
    std::copy_n(header.bytes.begin(), kSaHeaderSize, bytes_.begin());
    return std::move(bytes_);
}

Bytes error_reply(Mad request, std::uint16_t status) {
    make_response(request, status);
    return {request.bytes.begin(), request.bytes.end()};
}

}  // namespace weft::sa
