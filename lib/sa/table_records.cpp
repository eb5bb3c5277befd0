// The records that show the switches' and ports' tables, from the manager's own copy.
#include "plan/qos_plan.hpp"
#include "sa/handlers.hpp"

namespace weft::sa {
namespace {

constexpr Component kDeviceLid{{0, 16}, 0};

/// Collects records that start with a LID and some numbers, and end with a device's own bytes.
class TableAnswer {
public:
    /// `widths` are those of all components, and the device's bytes start at `data_at`.
    TableAnswer(const Query& query, std::vector<std::uint16_t> widths, std::size_t data_at, std::size_t size)
        : query_(query), widths_(std::move(widths)), data_at_(data_at), size_(size), answer_(size) {}

    /// `numbers` are the components that follow the LID.
    void add(PortRef port, std::initializer_list<unsigned> numbers, ByteView data) {
        std::array<std::uint8_t, 72> record{};
        kDeviceLid.write(record, query_.fabric()[query_.fabric().end_port_of(port)].lid());
        unsigned offset = kDeviceLid.width;
        for (std::size_t bit = 1; const unsigned number : numbers) {
            BitField{offset, widths_[bit]}.write(record, number);
            offset += widths_[bit++];
        }
        std::copy_n(data.begin(), std::min(data.size(), size_ - data_at_), record.begin() + data_at_);
        if (query_.matches(record, widths_, query_.mask & ~kDeviceLid.mask()))
            answer_.add(ByteView(record).first(size_));
    }

    /// Calls `visit` with the physical port of every visible end port that the query may mean, until the table is full.
    template <typename Visit>
    Answer over_end_ports(Visit visit) {
        for (const EndPort* port : query_.visible_ports(kDeviceLid))
            if (!answer_.is_refused()) visit(port->physical, query_.fabric()[port->physical.node]);
        return std::move(answer_);
    }

private:
    const Query& query_;
    std::vector<std::uint16_t> widths_;
    std::size_t data_at_;
    std::size_t size_;
    Answer answer_;
};

/// The end port itself and, for a switch, its visible ports that have a link.
std::vector<PortRef> ports_behind(const Query& query, PortRef end_port) {
    std::vector<PortRef> ports{end_port};
    if (end_port.number == 0)
        std::ranges::copy_if(query.fabric().linked_ports(end_port.node), std::back_inserter(ports),
                             [&](PortRef port) { return query.sees_physical(port); });
    return ports;
}

Plan plan_in_force(const Query& query) {
    return {.settings = query.view.settings, .tables = query.snapshot().tables()};
}

}  // namespace

Answer switch_info_records(const Query& query) {
    TableAnswer table(query, {16, 16, 16, 16, 16, 16, 8, 8, 8, 5, 1, 2, 16, 16, 1, 1, 1, 1, 1, 3, 8, 16}, 4, 24);
    return table.over_end_ports([&](PortRef port, const Node& node) {
        if (!node.is_switch()) return;
        Attribute info = node.switch_info;
        if (const auto& tops = query.view.multicast_tops; tops && tops->contains(node.guid))
            info.set(IB_SW_MCAST_FDB_TOP_F, tops->at(node.guid));
        table.add(port, {}, info.bytes);
    });
}

Answer link_records(const Query& query) {
    constexpr Component kToLid{{32, 16}, 3};
    const Fabric& fabric = query.fabric();
    // Any of a port's LIDs names it.
    Query rest = query;
    rest.mask &= ~kToLid.mask();
    TableAnswer table(rest, {16, 8, 8, 16}, 8, 8);
    return table.over_end_ports([&](PortRef end_port, const Node&) {
        for (const PortRef port : ports_behind(query, end_port)) {
            const PortRef peer = fabric[port].peer;
            if (!peer || !query.sees_physical(peer)) continue;
            const PortRef far = fabric.end_port_of(peer);
            if (!query.has(kToLid) || query.snapshot().by_lid(query[kToLid]) == far)
                table.add(port, {port.number, peer.number, fabric[far].lid()}, {});
        }
    });
}

Answer sm_info_records(const Query& query) {
    TableAnswer table(query, {16, 16, 64, 64, 32, 4, 4}, 4, 25);
    return table.over_end_ports([&](PortRef port, const Node&) {
        const auto found = std::ranges::find(query.view.managers, query.fabric()[port].guid, &KnownManager::guid);
        if (found == query.view.managers.end()) return;
        Attribute info;
        info.set_wide(IB_SMINFO_GUID_F, found->guid);
        info.set(IB_SMINFO_PRIO_F, found->priority);
        info.set(IB_SMINFO_STATE_F, static_cast<unsigned>(found->state));
        table.add(port, {}, info.bytes);
    });
}

Answer lft_records(const Query& query) {
    TableAnswer table(query, {16, 16, 32, 512}, 8, 72);
    return table.over_end_ports([&](PortRef port, const Node& node) {
        const ByteView entries = forwarding_of(node).entries();
        const std::size_t length = entries.size();
        for (std::size_t first = 0; first < length; first += kLidsPerBlock) {
            Attribute block;
            block.bytes.fill(kNoPort);
            std::copy_n(entries.begin() + first, std::min<std::size_t>(kLidsPerBlock, length - first),
                        block.bytes.begin());
            table.add(port, {static_cast<unsigned>(first / kLidsPerBlock)}, block.bytes);
        }
    });
}

/// An empty block is left out, unless the query names it.
Answer mft_records(const Query& query) {
    constexpr Component kBlockNumber{{23, 9}, 3};
    TableAnswer table(query, {16, 4, 3, 9, 32, 512}, 8, 72);
    const auto& tables = query.view.multicast_tables;
    return table.over_end_ports([&](PortRef port, const Node& node) {
        if (!node.is_switch() || !tables || !tables->contains(node.guid)) return;
        const MulticastTable& held = *tables->at(node.guid);
        for (unsigned piece = 0; piece < held.pieces.size(); ++piece)
            if (query.has(kBlockNumber) || held.pieces[piece].bytes != Attribute{}.bytes)
                table.add(port, {piece % held.positions, 0, piece / held.positions}, held.pieces[piece].bytes);
    });
}

/// Maps and arbitration tables that we do not program are not known to us.
Answer sl2vl_records(const Query& query) {
    TableAnswer table(query, {16, 8, 8, 32, 64}, 8, 16);
    const Plan plan = plan_in_force(query);
    const Fabric& fabric = query.fabric();
    return table.over_end_ports([&](PortRef end_port, const Node& node) {
        if (!programs_qos(plan)) return;
        const NodeVlMaps maps(fabric, plan, end_port.node);
        std::vector<PortRef> inputs = node.is_switch() ? fabric.linked_ports(end_port.node) : std::vector<PortRef>{};
        inputs.insert(inputs.begin(), end_port);
        for (const PortRef out : ports_behind(query, end_port)) {
            for (const PortRef in : has_qos_tables(fabric, out) ? inputs : std::vector<PortRef>{}) {
                std::array<std::uint8_t, 8> map{};
                kVlMap.write(map, maps.map(in.number, out.number));
                table.add(out, {node.is_switch() ? in.number : 0U, node.is_switch() ? out.number : 0U}, map);
            }
        }
    });
}

Answer vl_arbitration_records(const Query& query) {
    TableAnswer table(query, {16, 8, 8, 32, 512}, 8, 72);
    const Plan plan = plan_in_force(query);
    return table.over_end_ports([&](PortRef end_port, const Node&) {
        for (const PortRef port : ports_behind(query, end_port))
            if (programs_qos(plan) && has_qos_tables(query.fabric(), port))
                for (const ArbitrationBlock& block : arbitration_blocks(query.fabric(), plan, port))
                    table.add(port, {port.number, block.modifier >> 16}, block.data.bytes);
    });
}

/// A table leaves out the blocks behind a port's last key, unless it is of one device.
Answer pkey_table_records(const Query& query) {
    // The `sa_key` is no secret at most sites, and a host's table and its switch port's have the keys of all tenants.
    if (!query.trusted || query.requester.virtual_port) return Answer::refusal(status::kInvalidRequest);
    TableAnswer table(query, {16, 16, 8, 24, 512}, 8, 72);
    return table.over_end_ports([&](PortRef end_port, const Node& node) {
        for (const PortRef port : ports_behind(query, end_port)) {
            const auto keys = keys_in(query.fabric()[port].pkeys);
            const std::size_t capacity =
                port == end_port ? node.info[IB_NODE_PARTITION_CAP_F] : node.switch_info[IB_SW_PARTITION_ENFORCE_CAP_F];
            const std::size_t length = query.has(kDeviceLid) && query.fabric()[port].pkeys ? capacity : keys.size();
            for (unsigned first = 0; first < length; first += kPKeysPerBlock) {
                Attribute block;
                for (unsigned i = 0; i < kPKeysPerBlock && first + i < keys.size(); ++i)
                    pkey_slot(i).write(block.bytes, keys[first + i]);
                table.add(port, {first / kPKeysPerBlock, port.number}, block.bytes);
            }
        }
    });
}

}  // namespace weft::sa
