#include "tests/fuzz/mads.hpp"

#include <stdexcept>

#include "tests/lab/sa_client.hpp"

namespace weft::fuzz {
namespace {

constexpr const char* kSmallTree = "fat-tree:leaves=2,spines=2,hosts=2";
constexpr const char* kFeaturedTree = "fat-tree:leaves=2,spines=2,hosts=2,vports=1,adaptive=1";

void require_plain_log(const MemoryLog& log) {
    if (std::ranges::any_of(log.text, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }))
        throw std::logic_error("the log has a control character");
}

Settings with_both_features(Settings settings) {
    settings.virtual_ports = true;
    settings.adaptive_routing = true;
    return settings;
}

std::vector<sim::GidBytes> all_gids(const Lab& lab) {
    std::vector<sim::GidBytes> gids;
    for (const PortRef port : lab.fabric().end_ports()) {
        gids.push_back(lab.network.gid(port));
        for (const auto& [index, function] : lab.network.virtual_ports(port))
            gids.push_back(lab.network.gid(port, index));
    }
    return gids;
}

/// Of the MADs that `is_counted` picks, changes the bytes that the input names.
void garble(Lab& lab, const std::string& input, bool (*is_counted)(const Mad&)) {
    constexpr unsigned kAnswersCounted = 512;
    std::multimap<unsigned, std::pair<std::uint8_t, std::uint8_t>> changes;
    for (std::size_t at = 0; at + 4 <= input.size(); at += 4) {
        const auto byte = [&](std::size_t index) { return static_cast<std::uint8_t>(input[at + index]); };
        changes.insert({(byte(0) << 8 | byte(1)) % kAnswersCounted, {byte(2) % Mad::kInitialPathOffset, byte(3)}});
    }
    lab.network.filter([changes, is_counted, count = std::make_shared<unsigned>()](PortRef, PortRef, Mad& mad) {
        if (!mad.is_smp() || !is_counted(mad)) return true;
        for (auto [change, end] = changes.equal_range((*count)++); change != end; ++change)
            mad.bytes.at(change->second.first) = change->second.second;
        return true;
    });
}

void inject_requests(Lab& lab, ManagerHost& sm, const std::string& input) {
    const std::vector<sim::GidBytes> gids = all_gids(lab);
    for (std::string_view rest = input; rest.size() >= 3;) {
        const std::string_view body = rest.substr(3, static_cast<std::uint8_t>(rest[0]));
        const auto flags = static_cast<std::uint8_t>(rest[2]);
        Message message{{static_cast<std::uint8_t>(rest[1]), 1}, {body.begin(), body.end()}, (flags & 2) != 0};
        if (flags & 1) message.mad.resize(kMadSize);
        if (flags & 4) message.from.global = {gids[(flags >> 3) % gids.size()]};
        rest.remove_prefix(3 + body.size());
        sm.transport().inject(std::move(message));
        lab.run_for(3ms);
    }
    lab.run_for(3s);
    if (!ask_sa(lab, "node3", path_between(lab, "node3", "node1")).answered) throw std::logic_error("the SA is silent");
    sm.stop();
    sm.start();
    lab.run_for(1s);
    require_plain_log(sm.log);
}

}  // namespace

void take_requests(const std::string& input) {
    Lab lab(kSmallTree);
    inject_requests(lab, lab.bring_up(lab_settings({"updn"})), input);
}

void take_virtual_requests(const std::string& input) {
    Lab lab(kFeaturedTree);
    inject_requests(lab, lab.bring_up(with_both_features(lab_settings({"updn"}))), input);
}

void take_vendor_answers(const std::string& input) {
    Lab lab(kFeaturedTree);
    garble(lab, input, [](const Mad& mad) {
        return mad.method() == Method::trap || (mad.is_response() && mad.attribute_id() >= 0xff00);
    });
    ManagerHost& sm = lab.start_manager("", with_both_features(lab_settings({"ftree"})));
    lab.run_for(2s);
    lab.network.rename_virtual_port(lab.end_port("node1"), 1, "line\nfeed");
    lab.network.add_virtual_port(lab.end_port("node2"), lab.network.remove_virtual_port(lab.end_port("node3"), 1));
    lab.cut("leaf1", 3);
    lab.run_for(2s);
    for (const bool has_keys : {true, false}) {
        sim::Client client(lab.network, lab.end_port("node1"), {.vport = 1, .requires_grh = true});
        for (const SaAttribute table :
             {SaAttribute::path_record, SaAttribute::node_record, SaAttribute::port_info_record})
            ask_sa(lab, client, client.administrator(), SaRequest(table, Method::get_table));
        sm.stop();
        sm.settings.virtual_ports = has_keys;
        sm.settings.adaptive_routing = has_keys;
        sm.start();
        lab.run_for(2s);
    }
    require_plain_log(sm.log);
}

void take_answers(const std::string& input) {
    Lab lab(kSmallTree);
    garble(lab, input, [](const Mad& mad) { return mad.is_response(); });
    Settings settings = lab_settings({"auto"});
    settings.qos = true;
    const ManagerHost& sm = lab.start_manager("", settings);
    lab.run_for(2s);
    for (const SaAttribute table : {SaAttribute::path_record, SaAttribute::port_info_record, SaAttribute::sl2vl_record,
                                    SaAttribute::vl_arbitration_record, SaAttribute::lft_record})
        ask_sa(lab, "node3", SaRequest(table, Method::get_table));
    for (const char* host : {"node1", "node3"})
        ask_sa(lab, host, join_request(gid_of(lab, host), Gid::broadcast(kDefaultPKey)));
    lab.cut("leaf1", 3);
    lab.run_for(2s);
    require_plain_log(sm.log);
}

}  // namespace weft::fuzz
