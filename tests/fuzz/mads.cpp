#include "tests/fuzz/mads.hpp"

#include <stdexcept>

#include "tests/lab/sa_client.hpp"

namespace weft::fuzz {
namespace {

constexpr const char* kSmallTree = "fat-tree:leaves=2,spines=2,hosts=2";

void require_plain_log(const MemoryLog& log) {
    if (std::ranges::any_of(log.text, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }))
        throw std::logic_error("the log has a control character");
}

}  // namespace

void take_requests(const std::string& input) {
    Lab lab(kSmallTree);
    ManagerHost& sm = lab.bring_up(lab_settings({"updn"}));
    for (std::string_view rest = input; rest.size() >= 3;) {
        const std::string_view body = rest.substr(3, static_cast<std::uint8_t>(rest[0]));
        Message message{{static_cast<std::uint8_t>(rest[1]), 1}, {body.begin(), body.end()}, (rest[2] & 2) != 0};
        if (rest[2] & 1) message.mad.resize(kMadSize);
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

void take_answers(const std::string& input) {
    constexpr unsigned kAnswersCounted = 512;
    std::multimap<unsigned, std::pair<std::uint8_t, std::uint8_t>> changes;
    for (std::size_t at = 0; at + 4 <= input.size(); at += 4) {
        const auto byte = [&](std::size_t index) { return static_cast<std::uint8_t>(input[at + index]); };
        changes.insert({(byte(0) << 8 | byte(1)) % kAnswersCounted, {byte(2) % Mad::kInitialPathOffset, byte(3)}});
    }
    Lab lab(kSmallTree);
    unsigned count = 0;
    lab.network.filter([&](PortRef, PortRef, Mad& mad) {
        if (!mad.is_smp() || !mad.is_response()) return true;
        for (auto [change, end] = changes.equal_range(count++); change != end; ++change)
            mad.bytes.at(change->second.first) = change->second.second;
        return true;
    });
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
