// The subcommands that set the manager to work.
#include <thread>

#include "base/text.hpp"
#include "tools/weftctl/client.hpp"

namespace weft::ctl {
namespace {

int give_order(const char* name, const Options& options, void (*print_text)(const Json&)) {
    ask_and_print(options, {{"command", name}}, print_text);
    return 0;
}

/// Gives an order that a standby stores for later, and waits until a master has carried it out.
Json carry_out(const Options& options, const Json& request) {
    constexpr std::chrono::minutes kLongestWait(5);
    const Options pinned = with_socket_found(options);
    Json result = ask(pinned, request);
    for (const auto start = std::chrono::steady_clock::now();;
         std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
        const Json report = ask(pinned, {{"command", "drains"}});
        result["in_force"] = report.at("in_force");
        for (const Json& drain : report.at("drains"))
            if (result.contains("guid") && drain.at("guid") == result["guid"] && drain.at("port") == result["port"])
                result["routes"] = drain.at("routes");
        const bool is_done =
            (!result["in_force"].get<bool>() || report.at("settled").get<bool>()) && !report.at("storing").get<bool>();
        if (is_done && !report.at("unstored").is_null())
            fail("{}: done, but a restart would undo it: {}", text_of(result.at("name")), text_of(report["unstored"]));
        if (is_done) return result;
        if (std::chrono::steady_clock::now() - start > kLongestWait)
            fail("the manager is still at work on {}; see weftctl doctor", text_of(result.at("name")));
    }
}

void print_done(const Json& result, const char* words) {
    fmt::print("{}: {}\n", text_of(result.at("name")),
               result.at("in_force").get<bool>() ? words : "stored, for when this manager becomes master");
}

}  // namespace

int sweep_command(const Options& options) {
    return give_order("sweep", options, [](const Json&) {
        std::puts("Started; the log says SUBNET UP when the ports are done, and then 'all tables read back'.");
    });
}

int reroute_command(const Options& options) {
    return give_order("reroute", options,
                      [](const Json&) { std::puts("Started; the log says SUBNET UP when it is done."); });
}

int drain_command(const Options& options) {
    const std::string link = options.operands.front();
    const Json result = carry_out(options, {{"command", "drain"}, {"link", link}, {"force", options.force}});
    if (result.at("in_force").get<bool>() && result.at("routes") != 0 && !options.force) {
        carry_out(options, {{"command", "undrain"}, {"link", link}});
        fail("{} is not drained, as the routing cannot do without it; see weftctl events", text_of(result.at("name")));
    }
    print_result(options, result, [](const Json& done) {
        print_done(done, done.at("routes") == 0 ? "drained; it can be pulled"
                                                : "STILL CARRIES ROUTES, for want of another way; see weftctl doctor");
    });
    return result.at("in_force").get<bool>() && result.at("routes") != 0 ? 1 : 0;
}

int undrain_command(const Options& options) {
    const Arguments& link = options.operands;
    if (link.empty() != options.all) throw UsageError("usage: weftctl undrain NODE[:PORT] | --all");
    const Json request{{"command", "undrain"}, {"link", join(link, "")}, {"all", options.all}};
    print_result(options, carry_out(options, request), [](const Json& done) { print_done(done, "no longer drained"); });
    return 0;
}

int port_command(const Options& options) {
    const Arguments& words = options.operands;
    Json result =
        ask(options, {{"command", "port"}, {"action", words[0]}, {"link", words[1]}, {"force", options.force}});
    result["action"] = words[0];
    print_result(options, result, [](const Json& sent) {
        fmt::print("{}: {}\n", text_of(sent.at("name")),
                   sent["action"] == "disable"
                       ? "disabling; to undo it: weftctl port enable " + text_of(sent.at("operand"))
                       : "starting; a link takes some seconds to train");
    });
    return 0;
}

int partition_command(const Options& options) {
    const Arguments& words = options.operands;
    const std::string members = join({words.begin() + 2, words.end()}, ",");
    // A script's empty variable must not turn the removal of members into that of the partition.
    if (words.size() > 2 && split(members, ", \r\n").empty()) throw UsageError("the list of hosts is empty");
    Json request{{"command", "partition"}, {"action", words[0]},     {"name", words[1]},
                 {"members", members},     {"ipoib", options.ipoib}, {"limited", options.limited}};
    if (options.pkey) request["pkey"] = *options.pkey;
    print_result(options, carry_out(options, request), [](const Json& done) {
        print_done(done, "changed");
        for (const Json& port : done.at("ports"))
            fmt::print("  {} {}\n", text_of(port.at("guid")), text_of(port.at("name")));
        const auto unknown = done.value("unknown_members", std::vector<std::string>{});
        if (!unknown.empty())
            fmt::print("These members stay. They are absent, and their hosts are not known: {}\n",
                       join_some(unknown, 8));
    });
    return 0;
}

}  // namespace weft::ctl
