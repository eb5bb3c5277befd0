#include "program/qos_writer.hpp"

#include "base/digest.hpp"
#include "plan/qos_plan.hpp"

namespace weft {
namespace {

/// Broad Sets go first and exceptions after, each stage only when the one before has been answered.
enum class Stage { whole_switch, whole_output, single_pair };

struct MapSet {
    /// Port 0 for a Set to all outputs.
    PortRef out;
    std::uint32_t modifier;
    std::uint64_t map;
};

std::uint64_t commonest(const std::vector<std::uint64_t>& maps) {
    std::map<std::uint64_t, unsigned> counts;
    for (const std::uint64_t map : maps) ++counts[map];
    return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
}

class NodeMaps {
public:
    NodeMaps(const Writer& writer, NodeId node)
        : fabric_(writer.fabric()),
          plan_(writer.plan()),
          node_(node),
          maps_(fabric_, writer.plan(), node),
          ports_(writer.writable_ports(node)) {
        for (const PortRef port : ports_)
            if (fabric_[port].written.sl2vl != maps_.fingerprint(port.number)) stale_.insert(port.number);
    }

    bool is_stale() const { return !stale_.empty(); }

    std::vector<MapSet> sets(Stage stage) const {
        std::vector<MapSet> result;
        if (!fabric_[node_].is_switch()) {
            for (const PortRef port : ports_)
                if (stage == Stage::whole_switch && stale_.contains(port.number) && has_vl_maps(fabric_, plan_, port))
                    result.push_back({port, 0, maps_.map(0, port.number)});
            return result;
        }
        std::vector<PortRef> outputs = ports_;
        std::erase_if(outputs, [&](PortRef port) { return !has_vl_maps(fabric_, plan_, port); });
        const std::optional<std::uint64_t> everywhere = map_for_whole_switch(outputs);
        if (stage == Stage::whole_switch && everywhere)
            result.push_back({{node_, 0}, kAllInputPorts | kAllOutputPorts, *everywhere});
        if (stage != Stage::whole_switch)
            for (const PortRef out : outputs) add_sets_for_output(result, stage, out.number, everywhere);
        return result;
    }

    /// After a failure, any mix of old and new maps may be in place.
    void mark_written(const Writer& writer) const {
        for (const std::uint8_t number : stale_)
            writer.held()[{node_, number}].written.sl2vl =
                writer.is_writable({node_, number}) ? maps_.fingerprint(number) : 0;
    }

private:
    /// Under traffic, a broad Set would put some pairs on a wrong VL until their exceptions arrive.
    bool may_generalise(bool is_running) const {
        const Node& node = fabric_[node_];
        return !is_running && node.switch_info[IB_SW_OPT_SLTOVL_MAPPING_F] && !node.refuses_sl2vl_wildcards;
    }

    std::vector<std::uint64_t> column(std::uint8_t out) const {
        std::vector<std::uint64_t> maps;
        maps.reserve(ports_.size());
        for (const PortRef in : ports_) maps.push_back(maps_.map(in.number, out));
        return maps;
    }

    std::optional<std::uint64_t> map_for_whole_switch(const std::vector<PortRef>& outputs) const {
        if (outputs.empty() || stale_.size() != ports_.size()) return std::nullopt;
        std::vector<std::uint64_t> maps;
        for (const PortRef out : outputs) std::ranges::copy(column(out.number), std::back_inserter(maps));
        const bool has_exceptions = std::ranges::count(maps, maps[0]) != std::ssize(maps);
        if (!may_generalise(has_exceptions && fabric_[node_].has_active_link())) return std::nullopt;
        return commonest(maps);
    }

    void add_sets_for_output(std::vector<MapSet>& sets, Stage stage, std::uint8_t out,
                             std::optional<std::uint64_t> held) const {
        const std::vector<std::uint64_t> maps = column(out);
        const std::uint64_t usual = commonest(maps);
        const bool has_exceptions = std::ranges::count(maps, usual) != std::ssize(maps);
        const bool is_running =
            fabric_[node_].ports[out].state() == PortState::active && fabric_[node_].has_active_link();
        if (stale_.contains(out) && may_generalise(has_exceptions && is_running) && held != usual) {
            if (stage == Stage::whole_output) sets.push_back({{node_, out}, kAllInputPorts | out, usual});
            held = usual;
        }
        for (std::size_t i = 0; i < ports_.size() && stage == Stage::single_pair; ++i) {
            const std::uint8_t in = ports_[i].number;
            if ((stale_.contains(in) || stale_.contains(out)) && held != maps[i])
                sets.push_back({{node_, out}, static_cast<std::uint32_t>(in << 8 | out), maps[i]});
        }
    }

    const Fabric& fabric_;
    const Plan& plan_;
    NodeId node_;
    NodeVlMaps maps_;
    std::vector<PortRef> ports_;
    std::set<std::uint8_t> stale_;
};

/// Sends the Sets, and goes on without those that a device refuses, unless the proof rests on them.
class QosSender {
public:
    explicit QosSender(Writer& writer) : writer_(writer), fabric_(writer.fabric()) {}

    /// Returns whether the tables were due.
    bool send_arbitration(PortRef port) {
        const auto blocks = arbitration_blocks(fabric_, writer_.plan(), port);
        Digest digest;
        for (const ArbitrationBlock& block : blocks) digest.add(block.data.bytes);
        if (fabric_[port].written.vl_arbitration == digest.value()) return false;
        writer_.held()[port].written.vl_arbitration = digest.value();
        for (const ArbitrationBlock& block : blocks)
            writer_.try_set(port, SmpAttribute::vl_arbitration, block.modifier, block.data, [this, port] {
                if (!fabric_[port].refuses_vl_arbitration) without_arbitration_.insert(port.node);
                writer_.held()[port].refuses_vl_arbitration = true;
            });
        return true;
    }

    void send(const MapSet& set) {
        const PortRef out = set.out;
        const PortRef blamed = fabric_.end_port_of(out);
        if (!writer_.is_writable(blamed)) return;
        Attribute data;
        kVlMap.write(data.bytes, set.map);
        const bool has_wildcard = (set.modifier & kAllInputPorts) != 0;
        if (!has_wildcard && proof_rests_on_maps(fabric_, writer_.plan(), out))
            return writer_.set(blamed, SmpAttribute::sl2vl, set.modifier, data);
        writer_.try_set(blamed, SmpAttribute::sl2vl, set.modifier, data, [=, this] {
            if (has_wildcard) {
                // The last stage now sends each pair.
                writer_.held()[out.node].refuses_sl2vl_wildcards = true;
                return;
            }
            if (!fabric_[out].refuses_sl2vl) without_maps_.insert(out.node);
            writer_.held()[out].refuses_sl2vl = true;
        });
    }

    void report_refusals() const {
        if (!writer_.plan().settings->suppress_sl2vl_mad_status_errors) report(without_maps_, "SL2VL maps");
        report(without_arbitration_, "VL arbitration tables");
    }

private:
    void report(const std::set<NodeId>& nodes, std::string_view tables) const {
        constexpr std::size_t kMostNamed = 4;
        std::vector<std::string> names;
        names.reserve(nodes.size());
        for (const NodeId node : nodes) names.push_back(fabric_[node].name());
        if (!names.empty())
            writer_.context().events.emit(event::kUnsupportedSetting,
                                          "these devices refuse some {}, and run with those that they have: {}", tables,
                                          join_some(std::move(names), kMostNamed));
    }

    Writer& writer_;
    const Fabric& fabric_;
    std::set<NodeId> without_maps_;
    std::set<NodeId> without_arbitration_;
};

}  // namespace

Task write_qos(Writer& writer) {
    if (!programs_qos(writer.plan())) co_return;
    // Bounds the memory of queued Sets on switches that need one per pair of ports.
    constexpr std::size_t kNodesAtOnce = 256;
    const std::vector<NodeId>& nodes = writer.nodes();
    QosSender sender(writer);
    for (std::size_t next = 0; next < nodes.size();) {
        std::vector<NodeMaps> stale;
        std::vector<PortRef> arbitrated;
        for (; next < nodes.size() && stale.size() < kNodesAtOnce; ++next) {
            const NodeId node = nodes[next];
            if (NodeMaps maps(writer, node); maps.is_stale()) stale.push_back(std::move(maps));
            for (const PortRef port : writer.writable_ports(node))
                if (has_qos_tables(writer.fabric(), port) && sender.send_arbitration(port)) arbitrated.push_back(port);
        }
        for (const Stage stage : {Stage::whole_switch, Stage::whole_output, Stage::single_pair}) {
            for (const NodeMaps& maps : stale)
                for (const MapSet& set : maps.sets(stage)) sender.send(set);
            co_await writer.done();
        }
        for (const NodeMaps& maps : stale) maps.mark_written(writer);
        for (const PortRef port : arbitrated)
            if (!writer.is_writable(port)) writer.held()[port].written.vl_arbitration = 0;
    }
    sender.report_refusals();
}

}  // namespace weft
