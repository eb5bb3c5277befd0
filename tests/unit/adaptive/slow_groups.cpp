#include "tests/unit/adaptive/slow_groups.hpp"

namespace weft::routing {
namespace {

bool is_job_port(const weft_endpoint& port) { return port.kind == WEFT_HOST || port.kind == WEFT_ROUTER; }

unsigned byte_at(const Row& row, unsigned lid, unsigned otherwise) {
    return row && lid < row->size() ? (*row)[lid] : otherwise;
}

/// Nothing if the entry names no group.
std::optional<std::set<unsigned>> group_at(const Tables& tables, std::uint32_t at, unsigned lid) {
    if (tables.groups.empty() || !tables.groups[at] || byte_at(tables.lfts[at], lid, 255) == 255) return {};
    const Groups& groups = *tables.groups[at];
    const unsigned number = groups.entries && lid < groups.entries->size() ? (*groups.entries)[lid] % 0x8000 : 0;
    if (number == 0) return {};
    std::set<unsigned> ports;
    for (unsigned port = 0; port <= tables.network->switches[at].port_count && number < groups.ports.size(); ++port)
        if (groups.ports[number].test(port)) ports.insert(port);
    return ports;
}

class SlowPackets {
public:
    SlowPackets(const Tables& tables, unsigned lid, SlowGroups& found) : tables_(tables), lid_(lid), found_(found) {
        for (const weft_endpoint& port : tables.network->endpoints)
            if (lid >= port.lid && lid < unsigned{port.lid} + port.lid_count) to_ = &port;
        for (std::uint32_t at = 0; at < tables.lfts.size(); ++at) {
            choices_.push_back(choices_of(tables, at, lid));
            found.names_empty_group |= group_at(tables, at, lid) == std::set<unsigned>();
        }
    }

    void send_from(const weft_endpoint& from) {
        is_job_ = is_job_port(from) && (!to_ || is_job_port(*to_));
        sl_ = tables_.path_sls.empty() ? 0 : byte_at(tables_.path_sls[from.attached_to], lid_, 0);
        forward(from.attached_to, std::nullopt);
    }

private:
    unsigned class_of(std::uint32_t link) const { return tables_.class_count ? tables_.port_classes[link] : 0; }
    unsigned vl_for(unsigned in, unsigned out) const {
        return tables_.class_count ? tables_.vl_maps[in * tables_.class_count + out].vl[sl_] : 0;
    }

    void forward(std::uint32_t at, std::optional<SlowLane> last) {
        if (on_path_.contains(at)) found_.looping.insert(lid_);
        if (!seen_.emplace(at, last, sl_, is_job_).second) return;
        const auto here = on_path_.insert(at);
        const auto& links = tables_.network->links;
        const weft_switch& node = tables_.network->switches[at];
        const unsigned in = last ? class_of(links[last->first].reverse) : 0;
        for (const unsigned port : choices_[at]) {
            std::uint32_t link = node.first_link;
            while (link < node.first_link + node.link_count && links[link].port != port) ++link;
            const bool is_link = link < node.first_link + node.link_count;
            if (!is_link || vl_for(in, class_of(link)) == 15) {
                if (to_ && (at != to_->attached_to || port != to_->port)) found_.lost.insert(lid_);
                continue;
            }
            const SlowLane lane{link, vl_for(in, class_of(link)) % links[link].vls};
            if (last) found_.with_management.emplace(*last, lane);
            if (last && is_job_) found_.between_hosts.emplace(*last, lane);
            forward(links[link].to, lane);
        }
        on_path_.erase(here);
    }

    const Tables& tables_;
    const unsigned lid_;
    SlowGroups& found_;
    const weft_endpoint* to_ = nullptr;
    std::vector<std::set<unsigned>> choices_;
    bool is_job_ = false;
    unsigned sl_ = 0;
    std::multiset<std::uint32_t> on_path_;
    std::set<std::tuple<std::uint32_t, std::optional<SlowLane>, unsigned, bool>> seen_;
};

}  // namespace

std::set<unsigned> choices_of(const Tables& tables, std::uint32_t at, unsigned lid) {
    std::set<unsigned> ports = group_at(tables, at, lid).value_or(std::set<unsigned>());
    ports.insert(byte_at(tables.lfts[at], lid, 255));
    return ports;
}

SlowGroups follow_slowly(const Tables& tables) {
    std::size_t lid_limit = 0;
    for (const Row& row : tables.lfts) lid_limit = std::max(lid_limit, row->size());
    SlowGroups found;
    for (unsigned lid = 1; lid < lid_limit; ++lid) {
        SlowPackets packets(tables, lid, found);
        for (const weft_endpoint& from : tables.network->endpoints) packets.send_from(from);
    }
    return found;
}

SlowEdges multicast_edges(const Tables& tables) {
    SlowProof proof;
    multicast_slowly(tables, 0, proof);
    return proof.between_hosts;
}

}  // namespace weft::routing
