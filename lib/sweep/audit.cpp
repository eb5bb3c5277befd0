#include "sweep/audit.hpp"

#include "plan/qos_plan.hpp"
#include "sweep/pkey_writer.hpp"

namespace weft {
namespace {

constexpr std::size_t kSweepsPerLap = 360;

std::size_t share_of(std::size_t total, std::size_t least) {
    return std::min(total, std::max(least, total / kSweepsPerLap + 1));
}

/// Returns whether the model was wrong.
bool correct(Node& node, unsigned block, const Attribute& held) {
    const std::size_t first = block * kLidsPerBlock;
    const std::size_t end = std::min<std::size_t>(first + kLidsPerBlock, node.switch_info[IB_SW_LINEAR_FDB_TOP_F] + 1);
    Bytes row = *node.lft;
    row.resize(std::max(row.size(), end), kNoPort);
    if (std::equal(row.begin() + first, row.begin() + end, held.bytes.begin())) return false;
    std::copy_n(held.bytes.begin(), end - first, row.begin() + first);
    node.lft = std::make_shared<const Bytes>(std::move(row));
    return true;
}

/// One sweep's reading. A device that does not answer is taken to hold what it should.
class ReadBack {
public:
    explicit ReadBack(const SweepContext& context) : context_(context), fabric_(context.fabric), batch_(context.smps) {}

    void ask_forwarding_block(NodeId id, unsigned block) {
        ask({id, 0}, SmpAttribute::lft, block, [=, this](const Attribute& held) {
            if (!correct(fabric_[id], block, held)) return;
            // Whoever did that may not have stopped there.
            fabric_[id].ports[0].written.mft = false;
            drifted_.insert("the table of switch " + fabric_[id].name());
        });
    }

    /// A switch has a map for each pair of ports, so each `lap` takes another input for every output.
    void ask_vl_maps(const Plan& plan, const std::vector<PortRef>& own_ports, std::size_t lap) {
        const NodeId id = own_ports.front().node;
        const NodeVlMaps maps(fabric_, plan, id);
        std::vector<PortRef> ports = own_ports;
        std::erase_if(ports,
                      [&](PortRef port) { return fabric_[port].written.sl2vl != maps.fingerprint(port.number); });
        for (const PortRef out : ports) {
            if (!has_vl_maps(fabric_, out)) continue;
            const std::uint8_t in = ports[(lap + out.number) % ports.size()].number;
            ask(out, SmpAttribute::sl2vl, fabric_[id].is_switch() ? in << 8 | out.number : 0,
                [this, id, wanted = maps.map(in, out.number)](const Attribute& held) {
                    if (kVlMap.read(held.bytes) == wanted) return;
                    for (Port& port : fabric_[id].ports) port.written.sl2vl = 0;
                    drifted_.insert("the SL2VL table of " + fabric_[id].name());
                });
        }
    }

    void ask_arbitration(const Plan& plan, PortRef port) {
        if (fabric_[port].written.vl_arbitration == 0) return;
        for (const ArbitrationBlock& block : arbitration_blocks(fabric_, plan, port))
            ask(port, SmpAttribute::vl_arbitration, block.modifier, [=, this](const Attribute& held) {
                if (std::equal(held.bytes.begin(), held.bytes.begin() + block.size, block.data.bytes.begin())) return;
                fabric_[port].written.vl_arbitration = 0;
                drifted_.insert("the VL arbitration of " + fabric_[port.node].name());
            });
    }

    Task compare_pkeys(std::vector<PortRef> ports) {
        std::erase_if(ports, [&](PortRef port) { return !fabric_[port].written.pkeys_known || !fabric_[port].pkeys; });
        std::vector<PKeyTable> believed;
        for (const PortRef port : ports) {
            believed.push_back(fabric_[port].pkeys);
            fabric_[port].written.pkeys_known = false;
        }
        co_await read_pkeys(context_, ports);
        for (std::size_t i = 0; i < ports.size(); ++i) {
            Port& port = fabric_[ports[i]];
            port.written.pkeys_known = true;
            if (!port.pkeys || *port.pkeys == *believed[i]) {
                port.pkeys = believed[i];
                continue;
            }
            port.written.pkeys = 0;
            drifted_.insert("the P_Key table of " + fabric_.name(ports[i]));
        }
    }

    Task conclude(bool& found_drift) {
        co_await batch_.done();
        for (const std::string& table : drifted_) report_drift(context_.log, table);
        found_drift |= !drifted_.empty();
    }

private:
    void ask(PortRef port, SmpAttribute attribute, std::uint32_t modifier, Writer::OnDone on_answer) {
        batch_.get(target_of(fabric_, port), attribute, modifier,
                   [on_answer = std::move(on_answer)](const Reply& reply) {
                       if (reply.ok()) on_answer(reply.data);
                   });
    }

    const SweepContext& context_;
    Fabric& fabric_;
    Batch batch_;
    std::set<std::string> drifted_;
};

std::vector<PortRef> readable_ports(const SweepContext& context, Guid node) {
    const NodeId id = context.fabric.find(node);
    if (id == kNoNode || context.quarantine.is_frozen({node, 0})) return {};
    std::vector<PortRef> ports = context.fabric.linked_ports(id);
    if (context.fabric[id].is_switch()) ports.push_back({id, 0});
    std::erase_if(ports, [&](PortRef port) { return context.quarantine.is_frozen(context.place(port)); });
    return ports;
}

}  // namespace

void Audit::choose_devices(const Fabric& fabric, Scope& scope) {
    chosen_.clear();
    for (std::size_t left = share_of(fabric.nodes.size(), 4); left > 0; --left)
        chosen_.insert(fabric[next_device_++ % fabric.nodes.size()].guid);
    for (const Guid node : chosen_) scope.add(node, Depth::everything);
}

Task Audit::read_tables(SweepContext context, const Plan* plan, bool& found_drift) {
    const Fabric& fabric = context.fabric;
    std::vector<NodeId> switches;
    unsigned blocks = 0;
    const auto blocks_of = [&](NodeId id) {
        return fabric[id].switch_info[IB_SW_LINEAR_FDB_TOP_F] / kLidsPerBlock + 1;
    };
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
        if (!fabric[id].lft) continue;
        switches.push_back(id);
        blocks = std::max(blocks, blocks_of(id));
    }
    ReadBack reading(context);
    for (std::size_t left = share_of(switches.size() * blocks, 64); left > 0; --left, ++next_block_) {
        const NodeId id = switches[next_block_ % switches.size()];
        if (const unsigned block = next_block_ / switches.size() % blocks; block < blocks_of(id))
            reading.ask_forwarding_block(id, block);
    }
    std::vector<PortRef> all_ports;
    for (const Guid node : chosen_) {
        const std::vector<PortRef> ports = readable_ports(context, node);
        std::ranges::copy(ports, std::back_inserter(all_ports));
        if (ports.empty() || !plan || !programs_qos(*plan)) continue;
        reading.ask_vl_maps(*plan, ports, next_device_ / fabric.nodes.size());
        for (const PortRef port : ports) reading.ask_arbitration(*plan, port);
    }
    co_await reading.compare_pkeys(std::move(all_ports));
    co_await reading.conclude(found_drift);
}

void report_drift(Log& log, std::string_view table) {
    log(Level::warning, "{} has changed behind our back; writing it again", table);
}

}  // namespace weft
