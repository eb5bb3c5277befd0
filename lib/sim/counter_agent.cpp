#include "sim/counter_agent.hpp"

#include "model/hosts.hpp"
#include "sim/adaptive.hpp"

namespace weft::sim {
namespace {

constexpr double kWordsPerPacket = 512;
/// Of a link that is asked for twice what it can carry.
constexpr double kWaitTicksPerSecond = 1e6;

/// Adds the flows of all switches' hosts to one host, by passing them down the tables.
void add_flows_to(World& world, Lid lid, const std::map<NodeId, double>& offered) {
    for (const auto& [source, bytes] : offered) {
        NodeId at = source;
        for (std::size_t hops = 0; bytes > 0 && hops < Route::kMaxHops && world.fabric[at].is_switch(); ++hops) {
            const PortRef out{at, choose_port(world, at, lid, {0, Service::reliable})};
            if (out.number == 0 || out.number > world.fabric[at].port_count() || !world.fabric[out].peer) break;
            world.hardware(out).offered_bytes += bytes;
            at = world.fabric[out].peer.node;
        }
    }
}

double bytes_per_second(const Fabric& fabric, PortRef port) { return perf::data_bytes_per_second(fabric.rate(port)); }

/// Every host sends its share of its link's rate, spread evenly over all hosts.
void spread_traffic(World& world) {
    // This is slow, and tables change with every Set of a repair.
    if (world.spread_for.second == world.conditions.load && world.events.now() < world.spread_at + 1s) return;
    world.spread_at = world.events.now();
    std::uint64_t table_writes = 1;
    for (const Device& device : world.devices) table_writes += device.counters.lft_sets + device.counters.adaptive_sets;
    const std::pair state{table_writes, world.conditions.load};
    if (world.spread_for == state) return;
    world.spread_for = state;
    std::vector<PortRef> hosts = host_ports(world.fabric);
    std::erase_if(hosts, [&](PortRef port) { return world.fabric[port].state() != PortState::active; });
    for (NodeId node = 0; node < world.devices.size(); ++node)
        for (const PortRef port : world.ports_of(node)) advance_counters(world, port);
    for (NodeId node = 0; node < world.devices.size(); ++node)
        for (const PortRef port : world.ports_of(node)) world.hardware(port).offered_bytes = 0;
    std::map<NodeId, double> offered;
    for (const PortRef host : hosts) {
        const double bytes = world.conditions.load * bytes_per_second(world.fabric, host);
        world.hardware(host).offered_bytes = bytes;
        offered[world.fabric[host].peer.node] += bytes / static_cast<double>(hosts.size());
    }
    for (const PortRef host : hosts) add_flows_to(world, world.fabric[host].lid(), offered);
}

std::uint16_t access_counters(World& world, PortRef end_port, Mad& mad) {
    Behaviour& behaviour = world.devices[end_port.node].behaviour;
    if (behaviour.busy_counter_replies > 0) {
        --behaviour.busy_counter_replies;
        return status::kBusy;
    }
    perf::Data data = perf::data_of(mad);
    if (mad.attribute_id() == CLASS_PORT_INFO) {
        data = {};
        data.set(IB_CPI_BASEVER_F, 1);
        data.set(IB_CPI_CLASSVER_F, 1);
        data.set(IB_CPI_CAPMASK_F, perf::kHasXmitWait | (behaviour.has_wide_counters ? 1U << 9 : 0));
        data.set(IB_CPI_CAPMASK2_F, behaviour.has_wide_errors ? perf::kHasAllWide : 0);
        perf::put_data(mad, data);
        return status::kOk;
    }
    const bool is_wide = mad.attribute_id() == IB_GSI_PORT_COUNTERS_EXT && behaviour.has_wide_counters;
    if (!is_wide && mad.attribute_id() != IB_GSI_PORT_COUNTERS) return status::kUnsupported;
    const PortRef port{end_port.node, static_cast<std::uint8_t>(data[IB_PC_PORT_SELECT_F])};
    if (end_port.number == 0 ? port.number > world.fabric[port.node].port_count() : port != end_port)
        return status::kInvalidValue;
    spread_traffic(world);
    advance_counters(world, port);
    auto& counts = is_wide ? world.memory(port).wide_counts : world.memory(port).counts;
    const std::uint32_t selected = is_wide ? (data[IB_PC_EXT_COUNTER_SELECT_F] & 0xf) << perf::kSentWords
                                           : data[IB_PC_COUNTER_SELECT_F] | data[IB_PC_COUNTER_SELECT2_F] << 16;
    for (unsigned i = 0; i < counts.size(); ++i) {
        const perf::Counter& counter = perf::kCounters.at(i);
        if (mad.method() == Method::set && (selected >> i & 1)) counts.at(i) = 0;
        const auto whole = static_cast<std::uint64_t>(counts.at(i));
        if (!is_wide) data.set(counter.field, std::min(whole, perf::ceiling(counter)));
        if (is_wide && (behaviour.has_wide_errors || (perf::kDataCounters >> i & 1)))
            data.set_wide(counter.wide_field, whole);
    }
    perf::put_data(mad, data);
    return status::kOk;
}

}  // namespace

void advance_counters(World& world, PortRef port) {
    PortHardware& hardware = world.hardware(port);
    const double seconds = in_seconds(world.events.now() - std::exchange(hardware.counted_until, world.events.now()));
    const PortRef peer = world.fabric[port].peer;
    if (!peer || world.fabric[port].state() == PortState::down) return;
    const double capacity = bytes_per_second(world.fabric, port);
    const auto add = [&](unsigned index, double per_second) {
        for (auto* counts : {&hardware.memory.counts, &hardware.memory.wide_counts})
            counts->at(index) += per_second * seconds;
    };
    const double sent = std::min(hardware.offered_bytes, capacity) / perf::kBytesPerWord;
    const double received = std::min(world.hardware(peer).offered_bytes, capacity) / perf::kBytesPerWord;
    add(perf::kSentWords, sent);
    add(perf::kReceivedWords, received);
    add(perf::kSentPackets, sent / kWordsPerPacket);
    add(perf::kReceivedPackets, received / kWordsPerPacket);
    add(perf::kWait, std::max(hardware.offered_bytes / capacity - 1, 0.0) * kWaitTicksPerSecond);
    add(perf::kSymbolErrors, hardware.errors_per_second);
    add(perf::kReceiveErrors, received > 0 ? hardware.errors_per_second / 2 : 0);
}

std::optional<Mad> answer_performance(World& world, PortRef port, std::uint32_t qp, Mad request) {
    const Behaviour& behaviour = world.behaviour(port);
    if (behaviour.silent || behaviour.ignores_counter_queries || (qp != 1 && qp != behaviour.counter_qp))
        return std::nullopt;
    if (qp != behaviour.counter_qp) {
        perf::Data redirection;
        redirection.set(IB_CPI_REDIRECT_LID_F, world.fabric[port].lid());
        redirection.set(IB_CPI_REDIRECT_QP_F, behaviour.counter_qp);
        redirection.set(IB_CPI_REDIRECT_PKEY_F, kDefaultPKey);
        redirection.set(IB_CPI_REDIRECT_QKEY_F, kGeneralQKey);
        perf::put_data(request, redirection);
        request.set(IB_MAD_STATUS_F, perf::kRedirect);
    } else {
        request.set(IB_MAD_STATUS_F,
                    request.has_known_version() ? access_counters(world, port, request) : status::kBadVersion);
    }
    request.set_method(Method::get_response);
    return request;
}

}  // namespace weft::sim
