#include "tools/weftctl/client.hpp"
#include "tools/weftctl/table.hpp"

namespace weft::ctl {
namespace {

/// Fills `format` with the named fields of `object`.
template <typename... Names>
std::string fill(std::string_view format, const Json& object, Names... names) {
    return fmt::format(fmt::runtime(format), text_of(object.at(names))...);
}

std::string some_of(const Json& names) {
    constexpr std::size_t kMostShown = 4;
    std::string text;
    for (std::size_t i = 0; i < std::min(names.size(), kMostShown); ++i) text += (i ? ", " : "") + text_of(names[i]);
    return names.size() > kMostShown ? fmt::format("{}, and {} more", text, names.size() - kMostShown) : text;
}

std::string proof_text(const Json& proof) {
    const char* verdict = !proof.at("credit_loop").is_null() ? "CAN DEADLOCK"
                          : proof.at("management_routes_safe").get<bool>()
                              ? "no credit loop"
                              : "no credit loop between hosts; routes to switches may form one";
    // An older manager gives none.
    const std::string bound =
        proof.contains("load_lower_bound") ? fill(" (lower bound {})", proof, "load_lower_bound") : "";
    return verdict + fill("; at most {} host pairs on a link", proof, "worst_link_load") + bound;
}

void add_routing(std::vector<Row>& rows, const Json& routing) {
    if (!routing.at("engine").is_null())
        rows.push_back({"Routing", fill(text_of(routing.at("explanation")).empty() ? "{}" : "{}: {}", routing, "engine",
                                        "explanation")});
    if (routing.value("adopted", false)) rows.back()[1] += " (kept from the running fabric)";
    if (const Json roots = routing.value("roots", Json()); !roots.empty()) rows.push_back({"Roots", some_of(roots)});
    if (const Json proof = routing.value("proof", Json()); !proof.is_null())
        rows.push_back({"Proof", proof_text(proof)});
    if (const Json adaptive = routing.value("adaptive", Json()); !adaptive.is_null())
        rows.push_back(
            {"Adaptive", fill("{} switches", adaptive, "switches") +
                             (adaptive.at("refused") == 0 ? "" : fill("; {} are left static", adaptive, "refused"))});
    for (const Json& engine : routing.at("passed_over"))
        rows.push_back({"Passed over", fill("{}: {}", engine, "engine", "reason")});
}

void print_status(const Json& status) {
    const Json& port = status.at("port");
    std::vector<Row> rows{
        {"State", text_of(status.at("summary"))},
        {"Port", fill("{} port {}, GUID {}", port, "device", "port", "guid") +
                     (port.at("has_link").get<bool>() ? "" : ", no link")},
        {"Priority", text_of(status.at("priority"))},
    };
    if (const Json& fabric = status.at("fabric"); !fabric.is_null())
        rows.push_back(
            {"Fabric",
             fill("{} switches, {} adapters, {} routers, {} links", fabric, "switches", "adapters", "routers",
                  "links") +
                 (fabric.value("virtual_ports", 0) == 0 ? "" : fill(", {} virtual ports", fabric, "virtual_ports"))});
    add_routing(rows, status.at("routing"));
    rows.push_back({"Sweeps", text_of(status.at("sweeps"))});
    if (status.at("sweeps") != 0)
        rows.back()[1] += fmt::format(", the last in {:.1f} ms", status.at("last_sweep_seconds").get<double>() * 1000);
    if (const Json swept = status.value("swept", Json()); !swept.is_null()) rows.back()[1] += ", at " + date_of(swept);
    rows.push_back({"SMPs", fill("{} Gets, {} Sets, {} timed out, {} malformed", status.at("smps"), "gets", "sets",
                                 "timeouts", "malformed")});
    rows.push_back({"Received", fill("{} traps, {} SA requests", status, "traps", "sa_requests")});
    for (const Json& peer : status.at("peers"))
        rows.push_back(
            {"Other manager", peer.at("answers").get<bool>()
                                  ? fill("{} ({}): {}, priority {}", peer, "name", "guid", "state", "priority")
                                  : fill("{} ({}): no answer", peer, "name", "guid")});
    for (const Json& problem : status.at("problems")) rows.push_back({"Problem", text_of(problem)});
    print_table(rows);
}

}  // namespace

int status_command(const Options& options) {
    ask_and_print(options, {{"command", "status"}}, print_status);
    return 0;
}

}  // namespace weft::ctl
