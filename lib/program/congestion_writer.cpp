#include "program/congestion_writer.hpp"

#include "base/digest.hpp"
#include "mad/congestion.hpp"
#include "policy/congestion.hpp"

namespace weft {
namespace {

constexpr unsigned kMostDevicesAtOnce = 64;

Mad congestion_request(const Settings& settings, Method method, unsigned attribute, unsigned modifier,
                       const congestion::Data& data) {
    Mad mad = Mad::request(MadClass::congestion, method, attribute, modifier);
    mad.set_wide(IB_CC_CCKEY_F, settings.cc_key);
    congestion::put_data(mad, data);
    return mad;
}

congestion::Data switch_setting(policy::Congestion wanted) {
    congestion::Data data;
    data.set(IB_CC_SWITCH_CONGESTION_SETTING_CONTROL_MAP_F, wanted.switch_control_map);
    mad_set_array(data.bytes.data(), 0, IB_CC_SWITCH_CONGESTION_SETTING_VICTIM_MASK_F, wanted.victim_mask.data());
    mad_set_array(data.bytes.data(), 0, IB_CC_SWITCH_CONGESTION_SETTING_CREDIT_MASK_F, wanted.credit_mask.data());
    data.set(IB_CC_SWITCH_CONGESTION_SETTING_THRESHOLD_F, wanted.threshold);
    data.set(IB_CC_SWITCH_CONGESTION_SETTING_PACKET_SIZE_F, wanted.packet_size);
    data.set(IB_CC_SWITCH_CONGESTION_SETTING_CS_THRESHOLD_F, wanted.starvation_threshold);
    data.set(IB_CC_SWITCH_CONGESTION_SETTING_CS_RETURN_DELAY_F, wanted.starvation_return_delay);
    data.set(IB_CC_SWITCH_CONGESTION_SETTING_MARKING_RATE_F, wanted.marking_rate);
    return data;
}

congestion::Data adapter_setting(const policy::Congestion& wanted) {
    congestion::Data data;
    data.set(IB_CC_CA_CONGESTION_SETTING_PORT_CONTROL_F, wanted.port_control);
    data.set(IB_CC_CA_CONGESTION_SETTING_CONTROL_MAP_F, wanted.adapter_control_map);
    for (unsigned sl = 0; sl < 16; ++sl) {
        std::uint8_t* entry = &data.bytes.at(congestion::kEntriesAt + sl * congestion::kAdapterEntrySize);
        mad_set_field(entry, 0, IB_CC_CA_CONGESTION_ENTRY_CCTI_TIMER_F, wanted.ccti_timer.at(sl));
        mad_set_field(entry, 0, IB_CC_CA_CONGESTION_ENTRY_CCTI_INCREASE_F, wanted.ccti_increase.at(sl));
        mad_set_field(entry, 0, IB_CC_CA_CONGESTION_ENTRY_TRIGGER_THRESHOLD_F, wanted.trigger_threshold.at(sl));
        mad_set_field(entry, 0, IB_CC_CA_CONGESTION_ENTRY_CCTI_MIN_F, wanted.ccti_min.at(sl));
    }
    return data;
}

/// The table comes before the setting that switches it on. A table that is too long is cut.
std::deque<Mad> congestion_sets(const Settings& settings, bool is_switch, std::size_t table_blocks) {
    const policy::Congestion wanted = settings.congestion ? *settings.congestion : policy::Congestion{};
    const auto set = [&](unsigned attribute, unsigned modifier, const congestion::Data& data) {
        return congestion_request(settings, Method::set, attribute, modifier, data);
    };
    if (is_switch) return {set(IB_CC_ATTR_SWITCH_CONGESTION_SETTING, 0, switch_setting(wanted))};
    std::deque<Mad> sets;
    const std::size_t entries = std::min(wanted.table.size(), table_blocks * congestion::kEntriesPerBlock);
    for (std::size_t first = 0; first < entries; first += congestion::kEntriesPerBlock) {
        congestion::Data data;
        const std::size_t end = std::min(entries, first + congestion::kEntriesPerBlock);
        data.set(IB_CC_CONGESTION_CONTROL_TABLE_CCTI_LIMIT_F, entries - 1);
        for (std::size_t i = first; i < end; ++i) congestion::table_entry(i - first).write(data.bytes, wanted.table[i]);
        sets.push_back(set(IB_CC_ATTR_CONGESTION_CONTROL_TABLE, first / congestion::kEntriesPerBlock, data));
    }
    sets.push_back(set(IB_CC_ATTR_CA_CONGESTION_SETTING, 0, adapter_setting(wanted)));
    return sets;
}

std::uint64_t congestion_fingerprint(const Settings& settings) {
    Digest digest;
    for (const bool is_switch : {true, false})
        for (const Mad& set : congestion_sets(settings, is_switch, policy::Congestion::kLongestTable))
            for (const std::uint8_t byte : set.bytes) digest.add(byte);
    return digest.value() | 1;
}

Patience patience_of(const Settings& settings) {
    return {std::chrono::milliseconds(settings.transaction_timeout), settings.transaction_retries};
}

}  // namespace

void CongestionWriter::update(const Snapshot& snapshot) {
    if (!context_.settings->congestion_control) return;
    const Fabric& fabric = context_.fabric;
    const std::uint64_t fingerprint = congestion_fingerprint(*context_.settings);
    for (const PortRef ref : snapshot.end_ports()) {
        const Port& port = fabric[ref];
        if (port.written.congestion == fingerprint && !silent_.contains(port.guid)) continue;
        const std::optional<Address> address = snapshot.services_of(ref);
        if (!address || fabric.is_aggregation_node(ref)) continue;
        context_.held[ref].written.congestion = fingerprint;
        silent_.erase(port.guid);
        waiting_.push_back({port.guid, fabric.name(ref), *address, ref.number == 0});
    }
    start_more();
}

void CongestionWriter::start_more() {
    const unsigned wanted = context_.settings->cc_max_outstanding_mads;
    const unsigned window = wanted == 0 ? kMostDevicesAtOnce : std::min(wanted, kMostDevicesAtOnce);
    for (; under_way_ < window && !waiting_.empty(); ++under_way_, waiting_.pop_front()) examine(waiting_.front());
    if (under_way_ > 0) return;
    for (const auto& [problem, names] : std::exchange(problems_, {}))
        context_.events.emit(event::kUnsupportedSetting, "congestion control: {} {}; {} such devices", names.front(),
                             problem, names.size());
}

void CongestionWriter::examine(const Device& device) {
    const Mad question = congestion_request(*context_.settings, Method::get, IB_CC_ATTR_CONGESTION_INFO, 0, {});
    gmps_.ask(device.address, question, patience_of(*context_.settings), [this, device](const Mad* answer) {
        if (!answer || answer->status() != status::kOk) return finish(device, answer, true);
        const Settings& settings = *context_.settings;
        const std::size_t blocks = congestion::data_of(*answer)[IB_CC_CONGESTION_INFO_CONTROL_TABLE_CAP_F];
        if (!device.is_switch && settings.congestion &&
            settings.congestion->table.size() > blocks * congestion::kEntriesPerBlock)
            problems_[fmt::format("takes only the first {} entries of cc_cct", blocks * congestion::kEntriesPerBlock)]
                .push_back(device.name);
        send_next(device, std::make_shared<std::deque<Mad>>(congestion_sets(settings, device.is_switch, blocks)));
    });
}

void CongestionWriter::send_next(const Device& device, const Requests& requests) {
    if (requests->empty()) return finish(device, nullptr, false);
    gmps_.ask(device.address, requests->front(), patience_of(*context_.settings), [=, this](const Mad* answer) {
        if (!answer || answer->status() != status::kOk) return finish(device, answer, true);
        requests->pop_front();
        send_next(device, requests);
    });
}

void CongestionWriter::finish(const Device& device, const Mad* failure, bool has_failed) {
    if (has_failed && !failure) silent_.insert(device.guid);
    if (has_failed)
        problems_[failure ? fmt::format("refuses it ({})", status_text(failure->status()))
                          : "does not answer, or has another cc_key"]
            .push_back(device.name);
    --under_way_;
    start_more();
}

}  // namespace weft
