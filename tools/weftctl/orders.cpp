// The subcommands that set the manager to work.
#include "base/text.hpp"
#include "tools/weftctl/client.hpp"

namespace weft::ctl {
namespace {

int give_order(const char* name, const Options& options, void (*print_text)(const Json&)) {
    ask_and_print(options, {{"command", name}}, print_text);
    return 0;
}

void print_done(const Json& result, const char* words) {
    constexpr std::size_t kMostListed = 16;
    const auto failures = result.at("failures").get<std::vector<std::string>>();
    if (!result.at("in_force").get<bool>())
        words = failures.empty() ? "stored; the master takes it over if it trusts this manager"
                                 : "stored, but NOT YET IN FORCE everywhere; the manager goes on trying";
    fmt::print("{}: {}\n", text_of(result.at("name")), words);
    for (std::size_t i = 0; i < std::min(failures.size(), kMostListed); ++i)
        fmt::print("  {}\n", printable(failures[i]));
    if (failures.size() > kMostListed) fmt::print("  and {} more\n", failures.size() - kMostListed);
}

/// Prints the answer to an order, and returns the exit status.
int conclude(const Options& options, const Json& result, void (*print_text)(const Json&)) {
    print_result(options, result, print_text);
    const auto lacking = result.value("not_copied_to", std::vector<std::string>{});
    if (!options.json && !lacking.empty())
        fmt::print("These managers do not have the order yet: {}\n", printable(join_some(lacking, 8)));
    return result.at("failures").empty() ? 0 : 1;
}

void print_drain(const Json& done) {
    if (!done.at("failures").empty())
        return print_done(done, "STILL CARRIES ROUTES, for want of another way; see weftctl doctor");
    if (done.at("has_cable").get<bool>()) return print_done(done, "drained; it can be pulled");
    print_done(done, "has no cable; one that is plugged in will carry no routes until weftctl undrain");
}

void print_port(const Json& done) {
    std::string words = "starting; a link takes some seconds to train";
    if (done.at("action") == "disable")
        words = "disabled; to undo it: weftctl port enable " + text_of(done.at("operand"));
    if (!done.at("failures").empty()) words = "failed: " + text_of(done["failures"].front());
    fmt::print("{}: {}\n", text_of(done.at("name")), words);
}

void print_partition(const Json& done) {
    print_done(done, done.value("was_absent", false) ? "nothing to remove" : "changed");
    if (done.value("created", false)) std::puts("  The partition is new.");
    for (const Json& port : done.at("ports"))
        fmt::print("  {} {}\n", text_of(port.at("guid")), text_of(port.at("name")));
    for (const Json& port : done.value("removed", Json::array()))
        fmt::print("  {} {}: removed\n", text_of(port.at("guid")), text_of(port.at("name")));
    const auto unknown = done.value("unknown_members", std::vector<std::string>{});
    if (!unknown.empty())
        fmt::print("These members stay. They are absent, and their hosts are not known: {}\n", join_some(unknown, 8));
    for (const Json& warning : done.value("warnings", Json::array())) fmt::print("warning: {}\n", text_of(warning));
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

int handover_command(const Options& options) {
    ask_and_print(options, {{"command", "handover"}, {"node", join(options.operands, "")}},
                  [](const Json& heir) { fmt::print("{} is the master now.\n", text_of(heir.at("name"))); });
    return 0;
}

int drain_command(const Options& options) {
    const std::string link = options.operands.front();
    return conclude(options, ask(options, {{"command", "drain"}, {"link", link}, {"force", options.force}}),
                    print_drain);
}

int undrain_command(const Options& options) {
    const Arguments& link = options.operands;
    if (link.empty() != options.all) throw UsageError("usage: weftctl undrain NODE[:PORT] | --all");
    const Json request{{"command", "undrain"}, {"link", join(link, "")}, {"all", options.all}};
    return conclude(options, ask(options, request), [](const Json& done) { print_done(done, "no longer drained"); });
}

int port_command(const Options& options) {
    const Arguments& words = options.operands;
    Json result =
        ask(options, {{"command", "port"}, {"action", words[0]}, {"link", words[1]}, {"force", options.force}});
    result["action"] = words[0];
    return conclude(options, result, print_port);
}

int partition_command(const Options& options) {
    const Arguments& words = options.operands;
    const std::string members = join({words.begin() + 2, words.end()}, ",");
    // A script's empty variable must not turn the removal of members into that of the partition.
    if (words.size() > 2 && split(members, ", \r\n").empty()) throw UsageError("the list of hosts is empty");
    Json request{{"command", "partition"},   {"action", words[0]},     {"name", words[1]},
                 {"members", members},       {"ipoib", options.ipoib}, {"limited", options.limited},
                 {"index0", options.index0}, {"exact", options.exact}};
    if (options.pkey) request["pkey"] = *options.pkey;
    if (options.mtu) request["mtu"] = *options.mtu;
    if (options.rate) request["rate"] = *options.rate;
    if (options.sl) request["sl"] = *options.sl;
    const Json result = ask(options, request);
    // After an upgrade the old daemon may still be running, and it passes over fields that it does not know.
    const bool needs_new_daemon = options.mtu || options.rate || options.sl || options.index0 || options.exact;
    if (needs_new_daemon && !result.contains("warnings"))
        fail(
            "the daemon is older than weftctl, and has carried out the order without --mtu, --rate, --sl, --index0 and "
            "--exact");
    return conclude(options, result, print_partition);
}

}  // namespace weft::ctl
