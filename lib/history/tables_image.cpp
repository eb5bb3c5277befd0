#include "history/tables_image.hpp"

#include "base/text.hpp"
#include "history/compression.hpp"
#include "routing/proof/proof.hpp"

namespace weft::history {

auto fields_of(Layout /*layout*/, Is<weft_vl_map> auto& map) {
    auto& [v0, v1, v2, v3, v4, v5, v6, v7, v8, v9, v10, v11, v12, v13, v14, v15] = map.vl;
    return std::tie(v0, v1, v2, v3, v4, v5, v6, v7, v8, v9, v10, v11, v12, v13, v14, v15);
}

namespace {

using routing::Network;
using routing::Tables;

auto routing_fields(Is<Tables> auto& tables) {
    auto& verdict = tables.verdict;
    return std::tie(tables.engine, tables.explanation, tables.adopted, tables.roots, tables.places, tables.class_count,
                    tables.port_classes, tables.vl_maps, verdict.credit_loop, verdict.management_is_safe,
                    verdict.worst_link_load, verdict.sls, verdict.vls, verdict.levels);
}

auto link_fields(Is<weft_link> auto& link) { return std::tie(link.port, link.peer_port, link.mbps, link.vls); }

auto endpoint_fields(Is<weft_endpoint> auto& end) {
    return std::tie(end.guid, end.node_guid, end.mbps, end.lid, end.lid_count, end.port, end.kind);
}

/// Other switches go by their GUIDs, so that the loss of one changes only its neighbours.
Bytes packed_switch(const Network& network, const weft_switch& entry) {
    Packer out;
    out.put(std::string(entry.name), entry.port_count, entry.link_count, entry.endpoint_count);
    for (const weft_link& link : std::span(network.links).subspan(entry.first_link, entry.link_count))
        out.put(link_fields(link), network.switches[link.to].guid);
    for (const weft_endpoint& end : std::span(network.endpoints).subspan(entry.first_endpoint, entry.endpoint_count))
        out.put(endpoint_fields(end), std::string(end.name));
    return std::move(out.bytes);
}

void add_stored_switch(Network& network, const Bytes& bytes, std::uint32_t number) {
    Unpacker in(bytes, Unpacker::Strings::sentences);
    const auto take_name = [&] { return network.names.emplace_back(in.take<std::string>()).c_str(); };
    weft_switch& entry = network.switches[number];
    entry.name = take_name();
    entry.port_count = in.number(UINT8_MAX);
    entry.link_count = in.number(entry.port_count);
    entry.endpoint_count = in.number(entry.port_count + 1);
    entry.first_link = network.links.size();
    entry.first_endpoint = network.endpoints.size();
    for (std::uint32_t i = 0; i < entry.link_count; ++i) {
        weft_link link{.from = number};
        in.get(link_fields(link));
        link.to = switch_number(network, in.number());
        expect(link.to != WEFT_NONE && link.to != number && link.port <= entry.port_count, "link");
        expect(i == 0 || link.port > network.links.back().port, "link");
        network.links.push_back(link);
    }
    for (std::uint32_t i = 0; i < entry.endpoint_count; ++i) {
        weft_endpoint end{.attached_to = number};
        in.get(endpoint_fields(end));
        end.name = take_name();
        expect(end.port <= entry.port_count && std::uint32_t{end.lid} + end.lid_count <= network.lid_limit, "endpoint");
        network.endpoints.push_back(end);
    }
}

std::shared_ptr<const Network> network_in(const Image& image, std::uint32_t lid_limit) {
    const auto network = std::make_shared<Network>();
    network->lid_limit = lid_limit;
    for (const Guid guid : image.guids_of(Part::routed_switch)) network->switches.push_back({.guid = guid});
    expect(network->switches.size() * lid_limit <= kLargestRecord, "size");
    for (std::uint32_t number = 0; number < network->switches.size(); ++number)
        add_stored_switch(*network, image.at(Part::routed_switch, network->switches[number].guid), number);
    for (weft_link& link : network->links) {
        const weft_switch& far = network->switches[link.to];
        const auto links = std::span(network->links).subspan(far.first_link, far.link_count);
        const auto back = std::ranges::lower_bound(links, link.peer_port, {}, &weft_link::port);
        expect(back != links.end() && back->port == link.peer_port, "link");
        expect(back->to == link.from && back->peer_port == link.port, "link");
        link.reverse = far.first_link + (back - links.begin());
    }
    return network;
}

routing::Row row_of_length(const LftRow& lft, std::size_t length) {
    if (lft->size() == length) return lft;
    Bytes row = *lft;
    row.resize(length, WEFT_NO_PORT);
    return std::make_shared<const Bytes>(std::move(row));
}

void add_stored_rows(Tables& tables, const Image& image, const Fabric& fabric, bool has_path_sls) {
    const Network& network = *tables.network;
    // Shared, since a switch without an LFT takes only a few bytes of a record.
    const routing::Row no_routes = std::make_shared<const Bytes>(network.lid_limit, WEFT_NO_PORT);
    for (const weft_switch& entry : network.switches) {
        const NodeId id = fabric.find(entry.guid);
        const LftRow lft = id == kNoNode ? nullptr : fabric[id].likely_lft();
        tables.lfts.push_back(lft ? row_of_length(lft, network.lid_limit) : no_routes);
        tables.groups.push_back(id == kNoNode ? nullptr : fabric[id].groups);
        if (!has_path_sls) continue;
        const PartBytes& sls = tables.path_sls.emplace_back(image.find(Part::path_sls, entry.guid));
        expect(!sls || (sls->size() >= network.lid_limit && std::ranges::max(*sls) < WEFT_SLS), "SL");
    }
    if (std::ranges::count(tables.groups, nullptr) == std::ssize(tables.groups)) tables.groups.clear();
}

void check_routing_fields(const Tables& tables) {
    for (const std::uint32_t root : tables.roots) expect(root < tables.network->switches.size(), "root");
    if (tables.class_count == 0) return;
    expect(tables.vl_maps.size() == std::size_t{tables.class_count} * tables.class_count, "VL map");
    expect(tables.port_classes.size() == tables.network->links.size(), "VL map");
    for (const std::uint8_t port_class : tables.port_classes) expect(port_class < tables.class_count, "VL map");
}

}  // namespace

void put_tables(Image& image, const Tables& tables) {
    const Network& network = *tables.network;
    image.put({Part::routing, 0}, packed(network.lid_limit, !tables.path_sls.empty(), routing_fields(tables)));
    image.put({Part::link_loads, 0},
              packed(tables.evidence ? tables.evidence->link_loads : std::vector<std::uint64_t>{}));
    for (std::size_t number = 0; number < network.switches.size(); ++number) {
        const weft_switch& entry = network.switches[number];
        image.put({Part::routed_switch, entry.guid}, packed_switch(network, entry));
        image.put({Part::path_sls, entry.guid}, tables.path_sls.empty() ? nullptr : tables.path_sls[number]);
    }
    for (const Guid guid : image.guids_of(Part::routed_switch)) {
        if (switch_number(network, guid) != WEFT_NONE) continue;
        for (const Part part : {Part::routed_switch, Part::path_sls}) image.put({part, guid}, nullptr);
    }
}

std::shared_ptr<const Tables> tables_in(const Image& image, const Fabric& fabric) {
    const auto tables = std::make_shared<Tables>();
    Unpacker in(image.at(Part::routing), Unpacker::Strings::sentences);
    const auto lid_limit = static_cast<std::uint32_t>(in.number(kPermissiveLid));
    expect(lid_limit > 0, "LID");
    tables->network = network_in(image, lid_limit);
    const bool has_path_sls = in.take<bool>();
    in.get(routing_fields(*tables));
    check_routing_fields(*tables);
    add_stored_rows(*tables, image, fabric, has_path_sls);
    tables->multicast_parent.assign(tables->network->switches.size(), WEFT_NONE);
    const auto wiring = std::make_shared<const proof::Wiring>(tables->network);
    proof::Evidence evidence{wiring, {}, {wiring, 1}};
    Unpacker(image.at(Part::link_loads)).get(evidence.link_loads);
    if (evidence.link_loads.size() == tables->network->links.size())
        tables->evidence = std::make_shared<const proof::Evidence>(std::move(evidence));
    return tables;
}

}  // namespace weft::history
