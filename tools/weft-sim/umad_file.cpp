#include "tools/weft-sim/umad_file.hpp"

#include "base/error.hpp"

namespace weft::sim {
namespace {

constexpr std::size_t kMostUnreadMessages = 200'000;

template <typename Structure>
Structure structure_from(std::string_view bytes) {
    Structure structure{};
    bytes.copy(reinterpret_cast<char*>(&structure), sizeof structure);
    return structure;
}

template <typename Structure>
std::string bytes_of(const Structure& structure, std::size_t size = sizeof(Structure)) {
    return {reinterpret_cast<const char*>(&structure), size};
}

bool is_rmpp_class(unsigned id) {
    return id == 0x03 || id == 0x06 || id == 0x10 || id == 0x12 || (id >= 0x30 && id <= 0x4f);
}

/// Class 0 is an agent that only sends.
bool is_valid_registration(const ib_user_mad_reg_req2& request) {
    if (request.qpn > 1 || request.rmpp_version > 1) return false;
    if (request.mgmt_class == 0) return true;
    const MadClass mad_class{request.mgmt_class};
    const bool is_smp = mad_class == MadClass::directed || mad_class == MadClass::lid_routed;
    return is_smp == (request.qpn == 0) && (is_smp || request.mgmt_class < 0x50) &&
           (request.rmpp_version == 0 || is_rmpp_class(request.mgmt_class));
}

Address address_in(const ib_user_mad_hdr& header) {
    Address address{be16toh(header.lid), be32toh(header.qpn), header.sl, header.path_bits, header.pkey_index};
    if (header.grh_present) {
        address.global =
            GlobalRoute{{}, be32toh(header.flow_label), header.gid_index, header.hop_limit, header.traffic_class};
        std::ranges::copy(header.gid, address.global->gid.begin());
    }
    return address;
}

ib_user_mad_hdr header_for(const Address& address) {
    ib_user_mad_hdr header{};
    header.lid = htobe16(address.lid);
    header.qpn = htobe32(address.qp);
    header.sl = address.sl;
    header.path_bits = address.path_bits;
    header.pkey_index = address.pkey_index;
    if (const auto& global = address.global) {
        header.grh_present = 1;
        header.flow_label = htobe32(global->flow_label);
        header.gid_index = global->gid_index;
        header.hop_limit = global->hop_limit;
        header.traffic_class = global->traffic_class;
        std::ranges::copy(global->gid, header.gid);
    }
    return header;
}

}  // namespace

UmadFile::UmadFile(Network& network, PortRef port) : network_(network), port_(port), device_(network, port, 1) {
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, poll_pair_.data()) != 0)
        fail("cannot open a simulated device: {}", std::strerror(errno));
    device_.watch_device([this] {
        agents_ = {};
        removed_ = true;
        make_readable();
    });
}

UmadFile::~UmadFile() {
    for (const int end : poll_pair_) close_descriptor(end);
}

std::size_t UmadFile::header_size() const {
    return has_pkey_index_ ? sizeof(ib_user_mad_hdr) : sizeof(ib_user_mad_hdr_old);
}

void UmadFile::make_readable() { send(poll_pair_[1], "!", 1, MSG_DONTWAIT | MSG_NOSIGNAL); }

void UmadFile::enqueue(std::uint32_t agent, const Message& message) {
    if (unread_.size() >= kMostUnreadMessages && !message.timed_out) return;
    if (unread_.empty()) make_readable();
    Unread& entry = unread_.emplace_back(Unread{header_for(message.from), message.mad});
    // Without the kernel's help a program gets the first segment, and would have to acknowledge it itself.
    if (!agents_.at(agent).uses_rmpp && !message.timed_out) entry.mad.resize(kMadSize);
    entry.header.id = agent;
    entry.header.status = message.timed_out ? ETIMEDOUT : 0;
    entry.header.length = header_size() + entry.mad.size();
}

Reply UmadFile::read(std::size_t room) {
    if (room < header_size()) return {EINVAL};
    if (removed_) return {EIO};
    if (unread_.empty()) return {EAGAIN};
    const auto& [header, mad] = unread_.front();
    if (room < header_size() + std::min(mad.size(), kMadSize)) return {EINVAL};
    const bool fits = room >= header_size() + mad.size();
    Reply reply{fits ? 0 : ENOSPC, bytes_of(header, header_size())};
    reply.payload.append(reinterpret_cast<const char*>(mad.data()), fits ? mad.size() : kMadSize);
    if (fits) unread_.pop_front();
    char byte = 0;
    if (unread_.empty()) recv(poll_pair_[0], &byte, 1, MSG_DONTWAIT);
    return reply;
}

Reply UmadFile::write(std::string_view data) {
    if (data.size() < header_size()) return {EINVAL};
    if (removed_) return {EIO};
    const auto header = structure_from<ib_user_mad_hdr>(data.substr(0, header_size()));
    const ByteView mad(reinterpret_cast<const std::uint8_t*>(data.data()) + header_size(), data.size() - header_size());
    if (header.id >= agents_.size()) return {EINVAL};
    const Agent& agent = agents_.at(header.id);
    if (!agent.endpoint) return {EIO};
    if (!agent.uses_rmpp && mad.size() > kMadSize) return {EINVAL};
    const Patience patience{std::chrono::milliseconds(header.timeout_ms), header.retries};
    const auto on_answer = [this, id = header.id](const Message& message) { enqueue(id, message); };
    return {agent.endpoint->send(address_in(header), mad, patience, on_answer).value()};
}

Reply UmadFile::control(std::uint32_t request, std::string_view structure) {
    if (removed_) return {EPIPE};
    switch (request) {
        case IB_USER_MAD_REGISTER_AGENT: return register_old_style(structure);
        case IB_USER_MAD_REGISTER_AGENT2: return register_new_style(structure);
        case IB_USER_MAD_UNREGISTER_AGENT: {
            const auto id = structure_from<std::uint32_t>(structure);
            if (id >= agents_.size() || !agents_.at(id).endpoint) return {EINVAL};
            agents_.at(id) = {};
            return {};
        }
        case IB_USER_MAD_ENABLE_PKEY:
            if (was_used_) return {EINVAL};
            has_pkey_index_ = true;
            return {};
        default: return {ENOTTY};
    }
}

Reply UmadFile::register_old_style(std::string_view structure) {
    auto old = structure_from<ib_user_mad_reg_req>(structure);
    ib_user_mad_reg_req2 request{0, old.qpn, old.mgmt_class, old.mgmt_class_version};
    std::memcpy(request.method_mask, old.method_mask, sizeof request.method_mask);
    request.rmpp_version = old.rmpp_version;
    const int error = register_agent(request);
    if (error != 0) return {error};
    old.id = request.id;
    return {0, bytes_of(old)};
}

Reply UmadFile::register_new_style(std::string_view structure) {
    auto request = structure_from<ib_user_mad_reg_req2>(structure);
    // Tables travel whole here, so no program can do RMPP itself. The reply lists the flags that are possible.
    if (request.flags != 0) {
        request.flags = 0;
        return {EINVAL, bytes_of(request)};
    }
    const bool is_first = !was_used_;
    const int error = register_agent(request);
    if (error != 0) return {error};
    has_pkey_index_ = has_pkey_index_ || is_first;
    return {0, bytes_of(request)};
}

int UmadFile::register_agent(ib_user_mad_reg_req2& request) {
    if (!is_valid_registration(request)) return EINVAL;
    auto* const vacant = std::ranges::find_if(agents_, [](const Agent& agent) { return !agent.endpoint; });
    if (vacant == agents_.end()) return ENOMEM;
    request.id = vacant - agents_.begin();
    Claim claim{MadClass{request.mgmt_class}, request.mgmt_class_version};
    if (request.mgmt_class != 0)
        claim.methods = std::bitset<128>(request.method_mask[1]) << 64 | std::bitset<128>(request.method_mask[0]);
    auto endpoint = std::make_unique<Endpoint>(network_, port_, 1);
    if (!endpoint->claim({claim}, [this, id = request.id](const Message& message) { enqueue(id, message); }))
        return EINVAL;
    *vacant = {std::move(endpoint), request.rmpp_version != 0};
    was_used_ = true;
    return 0;
}

}  // namespace weft::sim
