#include "sim/endpoint.hpp"

#include "mad/sa.hpp"
#include "sim/agent.hpp"
#include "sim/routes.hpp"
#include "sim/traps.hpp"
#include "sim/virtual_ports.hpp"
#include "sim/wire.hpp"

namespace weft::sim {
namespace {

/// The common and RMPP headers.
constexpr std::size_t kShortestWrite = 36;
constexpr std::chrono::milliseconds kAcknowledgementWait = 2s;
constexpr std::size_t kSmpsPerAgent = 128;
constexpr Duration kLinger = 1us;
constexpr unsigned kRmppFirst = 2;
constexpr unsigned kRmppLast = 4;

bool is_table(const Mad& mad) {
    return mad.mad_class() == MadClass::administration && mad[IB_SA_RMPP_FLAGS_F] & kRmppActive;
}

/// The receiver sees the header of the first segment, whose payload length counts an SA header for every segment.
void fill_rmpp_header(Mad& mad, std::size_t size) {
    const std::size_t segments = segment_count(size);
    mad.set(IB_SA_RMPP_VERS_F, 1);
    mad.set(IB_SA_RMPP_TYPE_F, 1);
    mad.set(IB_SA_RMPP_FLAGS_F, kRmppActive | kRmppFirst | (segments == 1 ? kRmppLast : 0));
    mad.set(IB_SA_RMPP_STATUS_F, 0);
    mad.set(IB_SA_RMPP_SEGNUM_F, 1);
    mad.set(IB_SA_RMPP_LEN_F, size - kSaHeaderSize + segments * (kSaHeaderSize - kShortestWrite));
}

Bytes contents(const Packet& packet) {
    Bytes bytes = packet.table ? *packet.table : Bytes(kMadSize);
    std::copy_n(packet.mad.bytes.begin(), std::min(bytes.size(), kMadSize), bytes.begin());
    return bytes;
}

bool is_addressed_as_answer(const Packet& request, const Address& from, const Packet& response) {
    if (request.mad.mad_class() == MadClass::directed) return true;
    if (response.source_lid != request.destination_lid || response.destination_lid != request.source_lid) return false;
    if (request.mad.is_smp()) return true;
    if (response.sl != request.sl || (response.pkey | kFullMember) != (request.pkey | kFullMember)) return false;
    if (!request.global || !from.global) return !request.global && !from.global;
    const bool asked_well_known = bytes_at(8, 8).read(request.global->gid) == kAdministratorGuid;
    return asked_well_known ? response.global->gid_index == 0 : request.global->gid == from.global->gid;
}

}  // namespace

Claim Claim::of(MadClass mad_class, std::initializer_list<Method> methods) {
    Claim claim{mad_class, static_cast<std::uint8_t>(Mad::request(mad_class, Method::get, 0)[IB_MAD_CLASSVER_F])};
    for (const Method method : methods) claim.methods.set(static_cast<std::size_t>(method));
    return claim;
}

bool Claim::covers(const Mad& mad) const {
    return mad.mad_class() == mad_class && mad[IB_MAD_CLASSVER_F] == version && methods[mad[IB_MAD_METHOD_F]];
}

bool Claim::overlaps(const Claim& other) const {
    return mad_class == other.mad_class && version == other.version && (methods & other.methods).any();
}

Endpoint::Endpoint(Network& network, PortRef port, std::uint32_t qp, Function function)
    : world_(*network.world_), port_(port), qp_(qp), function_(function), agent_(++world_.last_agent) {
    world_.endpoints.emplace(agent_, this);
}

Endpoint::~Endpoint() {
    resign();
    world_.endpoints.erase(agent_);
}

bool Endpoint::claim(std::initializer_list<Claim> claims, Deliver on_request) {
    std::vector<Endpoint*>& listeners = world_.hardware(port_).listeners;
    for (const Endpoint* listener : listeners) {
        for (const Claim& held : listener->claims_) {
            const auto clashes = [&](const Claim& wanted) { return wanted.overlaps(held); };
            const bool is_same_qp = listener->qp_ == qp_ && listener->function_.vport == function_.vport;
            if (is_same_qp && std::ranges::any_of(claims, clashes)) return false;
        }
    }
    if (claims_.empty()) listeners.push_back(this);
    claims_.insert(claims_.end(), claims);
    on_request_ = std::move(on_request);
    return true;
}

bool Endpoint::hold_is_sm() {
    if (world_.hardware(port_).manager) return false;
    world_.hardware(port_).manager = this;
    show_is_sm(true);
    return true;
}

void Endpoint::power_lost(NodeId node) {
    if (node != port_.node || !on_loss_) return;
    resign();
    std::exchange(on_loss_, {})();
}

void Endpoint::resign() {
    for (const auto& [key, transaction] : std::exchange(transactions_, {}))
        if (transaction.timer) world_.events.cancel(*transaction.timer);
    windows_.clear();
    claims_.clear();
    std::erase(world_.hardware(port_).listeners, this);
    if (!is_manager()) return;
    world_.hardware(port_).manager = nullptr;
    show_is_sm(false);
}

void Endpoint::show_is_sm(bool is_sm) {
    Attribute& info = world_.fabric[port_].info;
    info.set(IB_PORT_CAPMASK_F, (info[IB_PORT_CAPMASK_F] & ~capability::kIsSm) | (is_sm ? capability::kIsSm : 0));
    renew_trap(world_, port_, trap::kLocalChange);
}

std::error_code Endpoint::send(const Address& to, ByteView bytes, Patience patience, Deliver on_answer) {
    std::optional<Packet> packet = wrap(to, bytes);
    const bool stays_here = packet && is_local(packet->mad);
    if (!packet || is_live(key_of(*packet)) || (stays_here && fails_locally(world_, port_, packet->mad)))
        return std::make_error_code(std::errc::invalid_argument);
    // The answer to a local SMP is handed straight to its sender.
    const bool expects_answer = stays_here ? !packet->mad.is_response() : patience.timeout > 0ms;
    if (!expects_answer && !packet->table) {
        transmit(world_, std::move(*packet));
        return {};
    }
    if (!expects_answer) patience.timeout = kAcknowledgementWait;
    const Key key = key_of(*packet);
    Window* const window = window_of(packet->mad);
    transactions_.emplace(key, Transaction{std::move(*packet), to, patience, std::move(on_answer), expects_answer});
    if (window) {
        window->held_back.push_back(key);
        fill(*window);
    } else {
        attempt(key);
    }
    return {};
}

/// Nothing if the kernel would refuse the write.
std::optional<Packet> Endpoint::wrap(const Address& to, ByteView bytes) const {
    Packet packet{Mad::from(bytes)};
    Mad& mad = packet.mad;
    if (is_table(mad) ? bytes.size() < kSaHeaderSize : bytes.size() < kShortestWrite || bytes.size() > kMadSize)
        return std::nullopt;
    if (mad.mad_class() == MadClass::directed && !is_sendable(mad, port_)) return std::nullopt;
    if (mad.is_smp() ? function_.vport != 0 : function_.requires_grh && !to.global) return std::nullopt;
    if (!mad.is_response()) mad.set_wide(IB_MAD_TRID_F, std::uint64_t{agent_} << 32 | (mad.tid() & 0xffffffff));
    if (is_table(mad)) {
        fill_rmpp_header(mad, bytes.size());
        packet.table = std::make_shared<const Bytes>(bytes.begin(), bytes.end());
    }
    packet.sender = agent_;
    packet.origin_vport = function_.vport;
    address_packet(world_, packet, port_, qp_, to);
    return packet;
}

Endpoint::Key Endpoint::key_of(const Packet& packet) {
    const Mad& mad = packet.mad;
    return {mad.tid(), mad.mad_class(), mad.is_response() ? std::optional{packet.destination_lid} : std::nullopt};
}

bool Endpoint::is_live(const Key& key) const {
    return transactions_.contains(key) ||
           (is_manager() && key == last_answered_ && world_.events.now() < lingers_until_);
}

Endpoint::Window* Endpoint::window_of(const Mad& mad) {
    return mad.is_smp() && !is_local(mad) ? &windows_[mad.mad_class()] : nullptr;
}

void Endpoint::fill(Window& window) {
    while (window.under_way < kSmpsPerAgent && !window.held_back.empty()) {
        ++window.under_way;
        attempt(window.held_back.front());
        window.held_back.pop_front();
    }
}

void Endpoint::attempt(const Key& key) {
    Transaction& transaction = transactions_.at(key);
    const Mad& mad = transaction.packet.mad;
    // The kernel runs no timer for a local SMP. Other programs than the manager still learn that the firmware is dead.
    const bool awaits_firmware = !is_manager() && mad.smp_attribute() != SmpAttribute::sm_info;
    if (!is_local(mad) || (awaits_firmware && transaction.patience.timeout > 0ms))
        transaction.timer = world_.events.after(transaction.patience.timeout, [this, key] { expire(key); });
    transmit(world_, transaction.packet);
}

void Endpoint::expire(const Key& key) {
    if (unsigned& retries = transactions_.at(key).patience.retries; retries > 0) {
        --retries;
        return attempt(key);
    }
    const Transaction failed = finish(key);
    if (is_manager() && world_.happens(world_.conditions.missing_timeout_notice)) return;
    const auto& sent = failed.packet.mad.bytes;
    deliver(failed.on_answer, {failed.to, Bytes(sent.begin(), sent.begin() + kMadHeaderSize), true});
}

Endpoint::Transaction Endpoint::finish(const Key& key) {
    Transaction transaction = std::move(transactions_.extract(key).mapped());
    if (transaction.timer) world_.events.cancel(*transaction.timer);
    if (Window* const window = window_of(transaction.packet.mad)) {
        if (std::erase(window->held_back, key) == 0) --window->under_way;
        fill(*window);
    }
    return transaction;
}

bool Endpoint::listens_for(PortRef port, const Packet& packet) const {
    const auto covers = [&](const Claim& claim) { return claim.covers(packet.mad); };
    return port == port_ && packet.destination_vport == function_.vport &&
           packet.destination_qp == (packet.mad.is_smp() ? 0 : qp_) &&
           (packet.mad.is_response() || std::ranges::any_of(claims_, covers));
}

bool Endpoint::awaits(const Packet& response) const {
    const auto asked = transactions_.find({response.mad.tid(), response.mad.mad_class(), std::nullopt});
    return asked != transactions_.end() && is_local(asked->second.packet.mad) == is_local(response.mad);
}

void Endpoint::receive(const Address& from, const Packet& packet) {
    if (function_.requires_grh && !packet.mad.is_smp() && !packet.global) return;
    // Single segments come only from a real kernel, and are not put together here.
    if (is_table(packet.mad) && !packet.table && packet.is_from_adapter) return;
    if (!packet.mad.is_response()) return deliver(Deliver{on_request_}, {from, contents(packet)});
    const Key key{packet.mad.tid(), packet.mad.mad_class(), std::nullopt};
    const auto asked = transactions_.find(key);
    if (asked == transactions_.end() || !asked->second.expects_answer ||
        !is_addressed_as_answer(asked->second.packet, from, packet))
        return;
    last_answered_ = key;
    lingers_until_ = world_.events.now() + kLinger;
    deliver(finish(key).on_answer, {from, contents(packet)});
}

void Endpoint::acknowledged(const Packet& table) {
    const auto sent = transactions_.find(key_of(table));
    if (sent != transactions_.end() && !sent->second.expects_answer) finish(key_of(table));
}

void Endpoint::deliver(const Deliver& receiver, const Message& message) {
    world_.events.catch_up();
    if (receiver) receiver(message);
}

}  // namespace weft::sim
