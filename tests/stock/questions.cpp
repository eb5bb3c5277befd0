#include <map>

#include "base/error.hpp"
#include "mad/gid.hpp"
#include "tests/stock/prober.hpp"

namespace weft::stock {
namespace {

/// The default `sa_key`.
constexpr std::uint64_t kTrusted = 1;
constexpr Lid kUnusedLid = 999;
constexpr Guid kUnusedGuid = 0x1234;
/// The partitions of differential.sh: ours, and one that we are not in.
constexpr std::uint16_t kOurKey = 0x8010;
constexpr std::uint16_t kTheirKey = 0x8020;
constexpr Field kLid{{0, 16}, 0};

struct Host {
    Lid lid;
    Guid guid;
};
/// By the first word of the description. With partitions, only those that we may see.
using Hosts = std::map<std::string, Host>;

Fields gid_at(unsigned offset, int bit, Guid guid, std::uint64_t prefix = kLinkLocalPrefix) {
    return {{{offset, 64}, bit, prefix}, {{offset + 64, 64}, bit, guid}};
}

/// A selector and its value, which share a byte and have neighbouring bits.
Fields selected(unsigned offset, int bit, unsigned selector, unsigned value) {
    return {{{offset, 2}, bit, selector}, {{offset + 2, 6}, bit + 1, value}};
}

Hosts ask_nodes(Prober& prober) {
    const RecordType type{"Node", 0x11, 108};
    Hosts hosts;
    for (const Bytes& record : prober.ask(type, "trusted", {Method::get_table, {}, kTrusted})) {
        const std::string description(record.begin() + 44, record.end());
        hosts[description.substr(0, description.find_first_of(std::string(" \0", 2)))] = {
            static_cast<Lid>(kLid.place.read(record)), BitField{192, 64}.read(record)};
    }
    prober.look_up(type, "all", {});
    prober.look_up(type, "lid", {kLid(hosts.at("node1").lid)});
    prober.look_up(type, "unused-lid", {kLid(kUnusedLid)});
    prober.look_up(type, "switches", {{{48, 8}, 4, 2}});
    prober.look_up(type, "port-guid", {{{192, 64}, 8, hosts.at("node4").guid}});
    prober.look_up(type, "node-guid", {{{128, 64}, 7, hosts.at("leaf0").guid}});
    prober.look_up(type, "description", {{{352, 40}, 14, 0x6c65616631}});
    prober.look_up(type, "contradiction", {kLid(hosts.at("node1").lid), {{192, 64}, 8, hosts.at("node4").guid}});
    prober.ask(type, "set", {.method = Method::set, .may_go_unanswered = true});
    prober.ask(type, "delete", {.method = Method::remove, .may_go_unanswered = true});
    prober.ask(type, "wrong-key", {.method = Method::get_table, .key = 99, .may_go_unanswered = true});
    return hosts;
}

void ask_devices(Prober& prober, const Hosts& hosts) {
    const std::vector<RecordType> types{{"PortInfo", 0x12, 68}, {"SL2VL", 0x13, 16},    {"SwitchInfo", 0x14, 24},
                                        {"LFT", 0x15, 72},      {"MFT", 0x17, 72},      {"SMInfo", 0x18, 25},
                                        {"Link", 0x20, 6},      {"GUIDInfo", 0x30, 72}, {"PKeyTable", 0x33, 72},
                                        {"VLArb", 0x36, 72}};
    for (const RecordType& type : types) {
        prober.look_up(type, "all", {});
        prober.look_up(type, "trusted", {}, kTrusted);
        for (const char* name : {"node0", "node5", "leaf1"})
            prober.look_up(type, name, {kLid(hosts.at(name).lid)}, kTrusted);
        prober.look_up(type, "unused-lid", {kLid(kUnusedLid)}, kTrusted);
    }
    const Field leaf = kLid(hosts.at("leaf1").lid);
    const Field second_byte{{16, 8}, 1, 2};
    prober.look_up(types[0], "port", {leaf, second_byte});
    prober.look_up(types[0], "unused-port", {leaf, second_byte(77)});
    prober.look_up(types[0], "options", {leaf, second_byte, {{24, 8}, 2, 0x80}});
    prober.look_up(types[0], "exact-mask", {{{192, 32}, 7, 2}});
    prober.ask(types[0], "is-sm", {Method::get_table, {{{192, 32}, 7, 2}}, 0, 1U << 31});
    prober.look_up(types[1], "ports", {leaf, second_byte, {{24, 8}, 2, 4}});
    prober.look_up(types[3], "block", {leaf, {{16, 16}, 1, 0}});
    prober.look_up(types[3], "unused-block", {leaf, {{16, 16}, 1, 5}});
    prober.look_up(types[6], "port", {leaf, second_byte(3)});
    prober.look_up(types[6], "to", {{{32, 16}, 3, hosts.at("node5").lid}});
    prober.look_up(types[8], "block", {leaf, {{16, 16}, 1, 0}, {{32, 8}, 2, 2}}, kTrusted);
    prober.look_up(types[9], "block", {leaf, second_byte, {{24, 8}, 2, 1}});
    prober.ask({"ClassPortInfo", 0x01, 72}, "get", {Method::get});
    prober.ask({"Unknown", 0x77, 8}, "get", {.method = Method::get, .may_go_unanswered = true});
}

void ask_paths(Prober& prober, const Hosts& hosts) {
    const RecordType type{"Path", 0x35, 64};
    const Field to{{320, 16}, 4};
    const Field from{{336, 16}, 5, hosts.at("node5").lid};
    const Field pkey{{400, 16}, 13};
    const Fields lids{from, to(hosts.at("node1").lid)};
    const Fields source = gid_at(192, 3, prober.own_guid());
    const Fields gids = source + gid_at(64, 2, hosts.at("node1").guid);
    prober.ask(type, "all", {Method::get_table});
    prober.ask(type, "from-us", {Method::get_table, source + Fields{{{393, 7}, 12, 1}}});
    prober.look_up(type, "lids", lids);
    prober.look_up(type, "gids", gids);
    prober.look_up(type, "loopback", {from, to(from.value)});
    prober.look_up(type, "limited-loopback", {from, to(from.value), pkey(0x7fff)});
    prober.look_up(type, "switch", {from, to(hosts.at("spine0").lid)});
    prober.look_up(type, "unused-lid", {from, to(kUnusedLid)});
    prober.look_up(type, "unused-gid", source + gid_at(64, 2, kUnusedGuid));
    prober.look_up(type, "foreign-gid", source + gid_at(64, 2, kUnusedGuid, 0xfec0000000000001));
    prober.look_up(type, "contradiction", gids + Fields{to(hosts.at("node4").lid)});
    prober.look_up(type, "half-service", gids + Fields{{{0, 32}, 0, 1}});
    prober.look_up(type, "sl", gids + Fields{{{428, 4}, 15, 3}});
    for (const std::uint16_t key : {std::uint16_t{0xffff}, kOurKey, kTheirKey})
        prober.look_up(
            type, fmt::format("rdma-cm-{:x}", key),
            gids + Fields{pkey(key), {{0, 32}, 0, 0}, {{32, 32}, 1, 0x1061234}, {{392, 1}, 11, 1}, {{393, 7}, 12, 1}});
    for (unsigned selector = 0; selector < 4; ++selector) {
        const auto ask = [&](const char* name, unsigned offset, int bit, unsigned value) {
            prober.ask(type, fmt::format("{}-{}-{}", name, selector, value),
                       {Method::get, lids + selected(offset, bit, selector, value)});
        };
        for (const unsigned mtu : {1, 4, 5, 9}) ask("mtu", 432, 16, mtu);
        for (const unsigned rate : {2, 7, 17, 21, 60}) ask("rate", 440, 18, rate);
        for (const unsigned lifetime : {0, 10, 18, 30}) ask("lifetime", 448, 20, lifetime);
    }
    const RecordType multiple{"MultiPath", 0x3a, 64};
    const Fields ends = gid_at(192, -1, prober.own_guid()) + gid_at(320, -1, hosts.at("node1").guid);
    prober.ask(multiple, "pair",
               {Method::get_multi, ends + Fields{{{41, 7}, 6, 1}, {{120, 8}, 19, 1}, {{128, 8}, 20, 1}}});
    prober.ask(multiple, "no-counts", {Method::get_multi, ends});
}

void ask_group_paths(Prober& prober, const std::string& label) {
    const RecordType type{"Path", 0x35, 64};
    const Fields group = gid_at(64, 2, Gid::broadcast(0xffff).guid, Gid::broadcast(0xffff).prefix);
    prober.look_up(type, label, group);
    prober.look_up(type, label + "-from-us", group + gid_at(192, 3, prober.own_guid()));
}

void ask_groups(Prober& prober) {
    const RecordType type{"MCMember", 0x38, 52};
    const Field state{{388, 4}, 16};
    const Field pkey{{320, 16}, 7};
    const auto group = [](Gid gid) { return gid_at(0, 0, gid.guid, gid.prefix); };
    const Fields us = gid_at(128, 1, prober.own_guid());
    const Fields broadcast = group(Gid::broadcast(0xffff));
    const Fields own = group({0xff12123400000000, 1});
    const Fields other = group({0xff12123400000000, 2});
    const Fields least{state(1),         pkey(0xffff),      {{256, 32}, 2, 0x77},
                       {{312, 8}, 6, 0}, {{352, 4}, 12, 0}, {{356, 20}, 13, 0}};
    const Fields creation = least + selected(344, 10, 2, 16) + Fields{{{384, 4}, 15, 2}};
    const auto join = [&](const char* label, const Fields& fields) { prober.ask(type, label, {Method::set, fields}); };
    const auto leave = [&](const char* label, const Fields& fields) {
        prober.ask(type, label, {Method::remove, fields});
    };
    prober.look_up(type, "at-first", {});
    ask_group_paths(prober, "group");
    join("broadcast", broadcast + us + Fields{state(1), pkey(0xffff)});
    join("again", broadcast + us + Fields{state(2)});
    ask_group_paths(prober, "joined-group");
    join("our-partition", group(Gid::broadcast(kOurKey)) + us + Fields{state(1), pkey(kOurKey)});
    join("their-partition", group(Gid::broadcast(kTheirKey)) + us + Fields{state(1), pkey(kTheirKey)});
    join("no-state", broadcast + us);
    join("zero-state", broadcast + us + Fields{state(0)});
    join("no-port", broadcast + Fields{state(1)});
    join("unused-port", broadcast + gid_at(128, 1, kUnusedGuid) + Fields{state(1)});
    join("foreign-port", broadcast + gid_at(128, 1, prober.own_guid(), 0xfec0000000000001) + Fields{state(1)});
    join("wrong-qkey", broadcast + us + Fields{state(1), {{256, 32}, 2, 5}});
    join("wrong-mtu", broadcast + us + Fields{state(1)} + selected(304, 4, 2, 1));
    join("missing-group", own + us + Fields{state(1)});
    join("create-as-non-member", own + us + creation + Fields{state(2)});
    join("create-unicast", group({0xfe12123400000000, 1}) + us + creation);
    join("create-too-fast", own + us + creation + selected(336, 8, 0, 24));
    join("create", own + us + creation + selected(304, 4, 2, 4) + selected(336, 8, 2, 7));
    join("create-as-sender", other + us + creation + Fields{state(8)});
    prober.look_up(type, "joined", {});
    prober.look_up(type, "members", {}, kTrusted);
    prober.look_up(type, "by-mgid", own);
    prober.look_up(type, "by-mlid", {{{288, 16}, 3, 0xc000}});
    prober.look_up(type, "by-port", us, kTrusted);
    leave("leave-unheld", broadcast + us + Fields{state(4)});
    leave("leave-part", broadcast + us + Fields{state(2)});
    leave("leave-rest", broadcast + us + Fields{state(1)});
    leave("leave-again", broadcast + us + Fields{state(1)});
    leave("leave-without-state", own + us);
    leave("leave-own", own + us + Fields{state(1)});
    leave("leave-as-sender", other + us + Fields{state(8)});
    leave("leave-our-partition", group(Gid::broadcast(kOurKey)) + us + Fields{state(1)});
    prober.look_up(type, "deleted", own);
    join("create-with-defaults", own + us + least);
}

void ask_services(Prober& prober) {
    const RecordType type{"Service", 0x31, 176};
    const Field id{{0, 64}, 0};
    const Field pkey{{192, 16}, 2};
    const Field name{{384, 32}, 6};
    const Fields us = gid_at(64, 1, prober.own_guid()) + Fields{pkey(0xffff)};
    const Fields details{{{224, 32}, 4, 0xffffffff}, {{256, 64}, 5, 0x5ec2e7}, name(0x77656674), {{896, 8}, 7, 42}};
    prober.look_up(type, "at-first", {});
    prober.ask(type, "register", {Method::set, us + details + Fields{id(1)}});
    prober.ask(type, "overwrite", {Method::set, us + details + Fields{id(1), {{896, 8}, 7, 43}}});
    prober.ask(type, "second", {Method::set, us + Fields{id(2), name(0x74776f00)}});
    prober.ask(type, "no-gid", {Method::set, {id(3)}});
    prober.look_up(type, "all", {});
    prober.look_up(type, "trusted", {id(1)}, kTrusted);
    prober.look_up(type, "by-name", {name(0x77656674)});
    prober.look_up(type, "by-data", {{{896, 8}, 7, 43}});
    prober.look_up(type, "unused-id", {id(9)});
    prober.ask(type, "delete", {Method::remove, us + details + Fields{id(1), {{896, 8}, 7, 43}}});
    prober.ask(type, "delete-second", {Method::remove, us + Fields{id(2)}});
    prober.ask(type, "delete-again", {Method::remove, us + Fields{id(2)}});
    prober.look_up(type, "deleted", {});
}

void ask_subscriptions(Prober& prober) {
    const RecordType type{"InformInfo", 0x03, 36};
    const RecordType records{"InformInfoRecord", 0xf3, 60};
    const auto subscription = [](unsigned trap, unsigned subscribe) {
        return Fields{{{128, 16}, -1, 0xffff}, {{176, 8}, -1, 1},        {{184, 8}, -1, subscribe},
                      {{192, 16}, -1, 0xffff}, {{208, 16}, -1, trap},    {{224, 24}, -1, 1},
                      {{251, 5}, -1, 18},      {{264, 24}, -1, 0xffffff}};
    };
    prober.ask(type, "subscribe", {Method::set, subscription(144, 1)});
    prober.ask(type, "again", {Method::set, subscription(144, 1)});
    prober.ask(type, "security", {Method::set, subscription(256, 1)});
    prober.look_up(records, "all", {});
    prober.look_up(records, "trusted", gid_at(0, 0, prober.own_guid()), kTrusted);
    prober.ask(type, "unsubscribe", {Method::set, subscription(144, 0)});
    prober.ask(type, "unsubscribe-again", {Method::set, subscription(144, 0)});
    prober.look_up(records, "deleted", {});
}

void ask_aliases(Prober& prober, const Hosts& hosts) {
    const RecordType type{"GUIDInfo", 0x30, 72};
    const Field block{{16, 8}, 1, 0};
    const Field us = kLid(hosts.at("node5").lid);
    const auto slot = [](unsigned index, Guid guid) {
        return Field{{64 + 64 * index, 64}, static_cast<int>(4 + index), guid};
    };
    const Fields path = gid_at(192, 3, 0xa11a5) + gid_at(64, 2, hosts.at("node4").guid);
    prober.ask(type, "alias", {Method::set, {us, block, slot(1, 0xa11a5)}});
    prober.ask(type, "duplicate", {Method::set, {us, block, slot(2, hosts.at("node4").guid)}});
    prober.ask(type, "own-slot", {Method::set, {us, block, slot(0, kUnusedGuid)}});
    prober.ask(type, "no-block", {Method::set, {us, slot(1, kUnusedGuid)}});
    prober.ask(type, "beyond-capacity", {Method::set, {us, block(9), slot(1, kUnusedGuid)}});
    prober.look_up({"Path", 0x35, 64}, "alias", path);
    prober.ask(type, "delete", {Method::remove, {us, block, slot(1, 0xa11a5)}});
}

}  // namespace

void ask_everything(Prober& prober) {
    const Hosts hosts = ask_nodes(prober);
    ask_devices(prober, hosts);
    ask_paths(prober, hosts);
    ask_groups(prober);
    ask_services(prober);
    ask_subscriptions(prober);
    ask_aliases(prober, hosts);
}

}  // namespace weft::stock
