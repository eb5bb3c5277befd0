#include "dry_run/dry_run_transport.hpp"

#include "mad/virtualization.hpp"

namespace weft {

Place DryRunTransport::follow(const Mad& mad, std::size_t hops) const {
    Place at = local_;
    for (const std::uint8_t exit :
         ByteView(mad.bytes).subspan(Mad::kInitialPathOffset + 1, std::min(hops, Route::kMaxHops))) {
        const auto cable = cables_.find({at.first, exit});
        at = cable == cables_.end() ? Place{} : cable->second;
    }
    return at;
}

/// A device is not always reached by the same route.
DryRunTransport::Slot DryRunTransport::slot_of(const Mad& mad) const {
    Place device = follow(mad, mad[IB_DRSMP_HOPCNT_F]);
    if (switches_.contains(device.first)) device.second = 0;
    const std::uint32_t meaningful = mad.smp_attribute() == SmpAttribute::port_info ? 0xff : ~0U;
    return {device, mad.smp_attribute(), mad.modifier() & meaningful};
}

void DryRunTransport::learn(const Mad& answer) {
    const Attribute data = answer.smp_data();
    if (answer.smp_attribute() != SmpAttribute::node_info) {
        read_[slot_of(answer)] = data;
        return;
    }
    const Place found{data.wide(IB_NODE_GUID_F), data[IB_NODE_LOCAL_PORT_F]};
    if (static_cast<NodeType>(data[IB_NODE_TYPE_F]) == NodeType::switch_node) switches_.insert(found.first);
    const std::size_t hops = std::min<std::size_t>(answer[IB_DRSMP_HOPCNT_F], Route::kMaxHops);
    if (hops == 0) {
        local_ = found;
        return;
    }
    const Place exit{follow(answer, hops - 1).first, answer.bytes.at(Mad::kInitialPathOffset + hops)};
    cables_[exit] = found;
    cables_[found] = exit;
}

void DryRunTransport::open(Receiver receiver) {
    receiver_ = std::make_shared<Receiver>(std::move(receiver));
    const auto receive = [this](const Message& message) {
        const Mad mad = Mad::from(message.mad);
        if (!message.timed_out && mad.is_response() && mad.status() == status::kOk) learn(mad);
        receiver_->smp(message);
    };
    real_.open({.smp = receive, .lost = receiver_->lost, .only_watches = true});
}

void DryRunTransport::close() {
    real_.close();
    receiver_.reset();
}

std::error_code DryRunTransport::send(const Address& to, ByteView mad, Patience patience) {
    Mad request = Mad::from(mad);
    if (request.mad_class() != MadClass::directed || request.is_response()) return {};
    const Slot slot = slot_of(request);
    if (request.method() != Method::get) pretend(slot, request);
    const auto written = writes_.find(slot);
    if (written == writes_.end()) {
        if (const auto key = real_keys_.find(std::get<Place>(slot)); key != real_keys_.end())
            request.set_wide(IB_MAD_MKEY_F, key->second);
        return real_.send(to, request.bytes, patience);
    }
    const Mad response = request.smp_response(status::kOk, written->second.after);
    scheduler_.post(
        [receiver = std::weak_ptr(receiver_), message = Message{to, {response.bytes.begin(), response.bytes.end()}}] {
            if (const auto alive = receiver.lock()) alive->smp(message);
        });
    return {};
}

void DryRunTransport::pretend(const Slot& slot, const Mad& set) {
    const auto [entry, is_first] = writes_.try_emplace(slot);
    Write& write = entry->second;
    if (const auto known = read_.find(slot); is_first && known != read_.end())
        write.after = *(write.before = known->second);
    const Attribute held = std::exchange(write.after, set.smp_data());
    Attribute& data = write.after;
    if (set.smp_attribute() == SmpAttribute::switch_info) data.set(IB_SW_STATE_CHANGE_F, 0);
    if (set.smp_attribute() == SmpAttribute::virtualization_info)
        for (const BitField field : {virtualization_info::kStateChange, virtualization_info::kClientReregister})
            field.write(data.bytes, 0);
    if (set.smp_attribute() != SmpAttribute::port_info) return;
    real_keys_.emplace(std::get<Place>(slot), set.wide(IB_MAD_MKEY_F));
    write.asks_to_reregister |= data[IB_PORT_CLIENT_REREG_F] != 0;
    data.set(IB_PORT_CLIENT_REREG_F, 0);
    if (state_of(data) == PortState::down) {
        write.restarts_link = true;
        set_state(data, PortState::init);
    }
    // In these fields, 0 asks for no change.
    for (const auto field : {IB_PORT_STATE_F, IB_PORT_PHYS_STATE_F, IB_PORT_LINK_WIDTH_ENABLED_F,
                             IB_PORT_LINK_SPEED_ENABLED_F, IB_PORT_LINK_SPEED_EXT_ENABLED_F, IB_PORT_OPER_VLS_F})
        if (data[field] == 0) data.set(field, held[field]);
}

}  // namespace weft
