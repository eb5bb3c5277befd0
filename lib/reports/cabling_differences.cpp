#include "reports/cabling_differences.hpp"

#include "model/lookup.hpp"

namespace weft::control {
namespace {

/// Nodes are the same if they alone have a name, which outlasts a replacement, or else if they have the same GUID.
class CablingComparison {
public:
    CablingComparison(const Fabric& expected, const Fabric& actual)
        : expected_(expected),
          actual_(actual),
          to_actual_(expected.nodes.size(), kNoNode),
          to_expected_(actual.nodes.size(), kNoNode) {
        match_by([](const Node& node) { return lower_case(node.name()); });
        match_by([](const Node& node) { return guid_text(node.guid); });
        match_by([](const Node& node) { return first_word(node.name()); });
    }

    Json report() const {
        Json report;
        for (const char* kind : {"missing", "extra", "miscabled", "slow"}) report[kind] = Json::array();
        for (const PortRef port : cables_of(expected_)) check_expected(port, report);
        for (const PortRef port : cables_of(actual_))
            if (!is_expected_in_use(port) && !is_expected_in_use(actual_[port].peer))
                report["extra"].push_back(cable(actual_, port));
        return report;
    }

private:
    template <typename Key>
    void match_by(Key key) {
        std::map<std::string, std::pair<std::vector<NodeId>, std::vector<NodeId>>> sides;
        for (NodeId id = 0; id < to_actual_.size(); ++id)
            if (to_actual_[id] == kNoNode) sides[key(expected_[id])].first.push_back(id);
        for (NodeId id = 0; id < to_expected_.size(); ++id)
            if (to_expected_[id] == kNoNode) sides[key(actual_[id])].second.push_back(id);
        for (const auto& [text, nodes] : sides) {
            if (nodes.first.size() != 1 || nodes.second.size() != 1) continue;
            to_actual_[nodes.first.front()] = nodes.second.front();
            to_expected_[nodes.second.front()] = nodes.first.front();
        }
    }

    static PortRef translate(PortRef port, const std::vector<NodeId>& nodes, const Fabric& other) {
        const NodeId node = nodes[port.node];
        return node != kNoNode && port.number <= other[node].port_count() ? PortRef{node, port.number} : PortRef{};
    }

    bool is_expected_in_use(PortRef port) const {
        const PortRef planned = translate(port, to_expected_, expected_);
        return planned && expected_[planned].peer;
    }

    static Json cable(const Fabric& fabric, PortRef port) {
        return {{"name", fabric.name(port) + " <-> " + fabric.name(fabric[port].peer)},
                {"from", link_end(fabric, port)},
                {"to", link_end(fabric, fabric[port].peer)},
                {"rate", fabric.rate(port).text()}};
    }

    void check_expected(PortRef port, Json& report) const {
        const PortRef one = translate(port, to_actual_, actual_);
        const PortRef other = translate(expected_[port].peer, to_actual_, actual_);
        Json entry = cable(expected_, port);
        entry["found"] = Json::array();
        const bool is_right = one && other && actual_[one].peer == other;
        if (one && actual_[one].peer) entry["found"].push_back(cable(actual_, one));
        if (other && actual_[other].peer && !is_right) entry["found"].push_back(cable(actual_, other));
        if (is_right && actual_.rate(one).mbps() >= expected_.rate(port).mbps()) return;
        const char* kind = is_right ? "slow" : entry["found"].empty() ? "missing" : "miscabled";
        report[kind].push_back(std::move(entry));
    }

    const Fabric& expected_;
    const Fabric& actual_;
    std::vector<NodeId> to_actual_;
    std::vector<NodeId> to_expected_;
};

}  // namespace

Json cabling_differences(const Fabric& expected, const Fabric& actual) {
    return CablingComparison(expected, actual).report();
}

}  // namespace weft::control
