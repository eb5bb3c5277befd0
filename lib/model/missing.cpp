#include "model/missing.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include "base/text.hpp"

namespace weft {
namespace {

/// When a rack loses power, its hosts may go a little before their switch.
constexpr auto kOneOutage = std::chrono::minutes(1);

class MissingFinder {
public:
    explicit MissingFinder(const Hardware& hardware) : hardware_(hardware) {
        for (const auto& [near, cable] : hardware.cables)
            if (cable.gone) note_cable(near, cable);
        for (const auto& [guid, node] : hardware.nodes)
            if (node.gone && node.is_switch() && borders_on_subnet(guid)) add_node(guid);
        follow_consequences();
        for (const bool switches : {true, false}) {
            for (const auto& [guid, node] : hardware.nodes) {
                if (!node.gone || node.is_switch() != switches || told_.contains(guid)) continue;
                add_node(guid);
                follow_consequences();
            }
        }
        for (const auto& [guid, manager] : hardware.lost_managers)
            all_.push_back({Missing::Kind::manager, {guid, kManagerPort}, manager.name, *manager.gone});
    }

    std::vector<Missing> take() { return std::move(all_); }

private:
    const SeenNode& node_at(Place end) const { return hardware_.nodes.at(end.first); }

    void note_cable(Place near, const SeenCable& cable) {
        const Place far = cable.far;
        cables_[near.first].emplace_back(near, far);
        cables_[far.first].emplace_back(far, near);
        if (node_at(near).gone || node_at(far).gone) return;
        all_.push_back({Missing::Kind::cable, near, hardware_.name(near, far), *cable.gone, {{near, far}}});
    }

    bool borders_on_subnet(Guid guid) {
        return std::ranges::any_of(cables_[guid], [this](const auto& cable) { return !node_at(cable.second).gone; });
    }

    void add_node(Guid guid) {
        const SeenNode& node = hardware_.nodes.at(guid);
        told_.insert(guid);
        if (node.is_switch()) open_.emplace_back(guid, all_.size());
        const auto kind = node.is_switch() ? Missing::Kind::switch_node : Missing::Kind::host;
        all_.push_back({kind, {guid, 0}, node.name, *node.gone, cables_[guid]});
    }

    /// Breadth first, so that each node is told with the nearest switch.
    void follow_consequences() {
        while (!open_.empty()) {
            const auto [guid, index] = open_.front();
            open_.pop_front();
            Missing& cause = all_[index];
            for (const auto& [own, far] : cables_[guid]) {
                const SeenNode& node = node_at(far);
                if (!node.gone || *node.gone + kOneOutage < cause.since || told_.contains(far.first)) continue;
                told_.insert(far.first);
                cause.behind.push_back(far.first);
                if (node.is_switch()) open_.emplace_back(far.first, index);
            }
        }
    }

    const Hardware& hardware_;
    /// Those that have gone, by each of their nodes.
    std::map<Guid, std::vector<std::pair<Place, Place>>> cables_;
    std::set<Guid> told_;
    /// Switches whose neighbours are yet to be looked at, each with the index of its cause.
    std::deque<std::pair<Guid, std::size_t>> open_;
    std::vector<Missing> all_;
};

}  // namespace

const char* word_for(Missing::Kind kind) {
    constexpr std::array kWords{"switch", "cable", "host", "manager"};
    return kWords.at(static_cast<std::size_t>(kind));
}

std::string Missing::title() const {
    return fmt::format("{} {}", kind == Kind::manager ? "the manager on" : word_for(kind), name);
}

std::vector<Missing> find_missing(const Hardware& hardware) {
    std::vector<Missing> all = MissingFinder(hardware).take();
    std::ranges::stable_sort(all, [](const Missing& a, const Missing& b) {
        return a.kind != b.kind ? a.kind < b.kind : NaturalOrder{}(a.name, b.name);
    });
    return all;
}

}  // namespace weft
