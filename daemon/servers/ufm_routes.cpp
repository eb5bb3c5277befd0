#include "daemon/servers/ufm_routes.hpp"

#include "control/commands.hpp"
#include "control/order_record.hpp"
#include "control/orders.hpp"

namespace weft::ufm {
namespace {

using control::Json;
/// For what a client sends. The ordered kind searches its keys one by one, and copies its values by recursion.
using Body = nlohmann::json;

constexpr std::string_view kVersionPath = "/ufmRest/app/ufm_version";
constexpr std::string_view kPKeysPath = "/ufmRest/resources/pkeys";
constexpr std::string_view kRemovalPath = "/ufmRest/actions/remove_guids_from_pkey";

http::Reply json_reply(unsigned code, const Json& json) {
    return {code, http::kJson, json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'};
}

http::Reply standby_refusal(const Status& status) {
    for (const PeerManager& peer : status.peers) {
        if (peer.state != SmState::master || !peer.answers) continue;
        const std::string name = printable(peer.name);
        const std::string guid = guid_text(peer.guid);
        return json_reply(503, {{"error", fmt::format("this manager is not the master; ask {} ({})", name, guid)},
                                {"master", {{"name", name}, {"guid", guid}}}});
    }
    return http::refusal(503, fmt::format("this manager is not the master, and knows of none ({})", status.summary));
}

Json guids_of(const policy::Partition& partition) {
    std::map<Guid, policy::Member> members;
    for (const policy::Member& member : partition.members)
        if (member.kind == policy::Member::Kind::port) members[member.guid] = member;
    Json guids = Json::array();
    for (const auto& [guid, member] : members)
        guids.push_back({{"guid", fmt::format("{:016x}", guid)},
                         {"membership", member.membership == policy::Membership::limited ? "limited" : "full"},
                         {"index0", member.at_index_0}});
    return guids;
}

Json pkeys_of(const policy::Partitions& partitions) {
    const auto is_broadcast = [](const policy::Group& group) {
        return group.mgid == Gid::broadcast(group.pkey, group.scope);
    };
    Json pkeys = Json::object();
    for (const policy::Partition& partition : partitions.all)
        pkeys[fmt::format("{:#06x}", partition.pkey)] = {
            {"partition", printable(partition.name)},
            {"ip_over_ib", std::ranges::any_of(partition.groups, is_broadcast)},
            {"guids", guids_of(partition)}};
    return pkeys;
}

std::string pkey_in(const Body& body) {
    const auto pkey = body.find("pkey");
    // Without the prefix, a client might mean either base.
    if (pkey == body.end() || !pkey->is_string() || !lower_case(pkey->get<std::string>()).starts_with("0x"))
        fail(R"("pkey" must be a string such as "0x0005")");
    return pkey->get<std::string>();
}

std::vector<Guid> guids_in(const Body& body) {
    const auto list = body.find("guids");
    if (list == body.end() || !list->is_array()) fail(R"("guids" must be a list)");
    std::vector<Guid> guids;
    for (const Body& item : *list) {
        const std::string text = item.is_string() ? lower_case(item.get<std::string>()) : item.type_name();
        const std::string digits = text.starts_with("0x") ? text.substr(2) : text;
        if (digits.size() != 16 || digits.find_first_not_of("0123456789abcdef") != std::string::npos)
            fail("a GUID is a string of 16 hexadecimal digits, not {}", quote(text));
        guids.push_back(parse_number(digits, 16).value_or(0));
    }
    return guids;
}

bool switch_in(const Body& body, const char* name, bool otherwise) {
    if (!body.contains(name)) return otherwise;
    if (!body[name].is_boolean()) fail(R"("{}" must be true or false)", name);
    return body[name].get<bool>();
}

bool is_limited_in(const Body& body) {
    // A list of one for each GUID must not be passed over, since all would then be full members.
    if (body.contains("memberships")) fail(R"(give one "membership" for all GUIDs, not "memberships")");
    if (!body.contains("membership") || body["membership"] == "full") return false;
    if (body["membership"] != "limited") fail(R"("membership" must be "full" or "limited")");
    return true;
}

/// The request in the control protocol.
Json pkey_command(const std::string& text, bool adds) {
    const Body body = Body::parse(text, nullptr, false);
    if (!body.is_object()) fail("the body must be a JSON object");
    Json command{{"command", "pkey"}, {"action", adds ? "add" : "remove"}};
    command["pkey"] = pkey_in(body);
    command["guids"] = guids_in(body);
    if (!adds) return command;
    command["index0"] = switch_in(body, "index0", false);
    command["ipoib"] = switch_in(body, "ip_over_ib", true);
    command["limited"] = is_limited_in(body);
    return command;
}

/// The order has passed its check once, so a failure is one that a client should try again after.
http::Reply order_reply(const std::string& line) {
    Json outcome = Json::parse(line);
    if (outcome.contains("error")) return json_reply(503, outcome);
    Json& result = outcome.at("result");
    if (result.at("in_force") == true) return json_reply(200, result);
    result["error"] = "the order is stored, but not yet in force everywhere";
    return json_reply(503, result);
}

control::Caller caller_of(const http::Request& request, const std::string& user) {
    return {fmt::format("{} (UFM's REST API, from {})", user, request.client),
            {{"via", "ufm"}, {"user", user}, {"address", request.client}}};
}

Answer order_answer(const http::Request& request, const control::Caller& caller, bool adds, const Status& status) {
    Json command{{"command", "pkey"}, {"action", adds ? "add" : "remove"}};
    try {
        command = pkey_command(request.body, adds);
        Order trial;
        control::order_pkey({command, status}, trial);
    } catch (const Error& error) {
        const control::OrderRecord record({command, status}, caller);
        return {http::refusal(400, error.what()), {}, record.event_for({{"error", error.what()}})};
    }
    const control::Answer queued = control::answer(command.dump(), status, [&] { return caller; });
    if (!queued.work) return {order_reply(queued.line)};
    return {{}, [work = queued.work](Manager& manager, const std::function<void(http::Reply)>& respond) {
                work(manager, [respond](const std::string& line) { respond(order_reply(line)); });
            }};
}

}  // namespace

Answer answer(const http::Request& request, std::string_view user, const Status& status) {
    if (status.state != SmState::master) return {standby_refusal(status)};
    // Until then the partitions may still have to be adopted.
    if (!status.snapshot) return {http::refusal(503, fmt::format("the subnet is not known yet ({})", status.summary))};
    std::string_view path = std::string_view(request.target).substr(0, request.target.find('?'));
    if (path.ends_with('/')) path.remove_suffix(1);
    const bool gets = request.method == "GET" || request.method == "HEAD";
    const bool posts = request.method == "POST";
    if (path == kVersionPath && gets) return {json_reply(200, {{"ufm_release_version", "Weft " WEFT_VERSION}})};
    if (path == kPKeysPath && gets) return {json_reply(200, pkeys_of(*status.settings->partitions))};
    if ((path == kPKeysPath || path == kRemovalPath) && posts)
        return order_answer(request, caller_of(request, printable(user)), path == kPKeysPath, status);
    if (path == kVersionPath) return {http::wrong_method("GET, HEAD", "this takes GET")};
    if (path == kPKeysPath) return {http::wrong_method("GET, HEAD, POST", "this takes GET and POST")};
    if (path == kRemovalPath) return {http::wrong_method("POST", "this takes POST")};
    return {http::refusal(404, fmt::format("Weft serves only {}, {} and {}", kVersionPath, kPKeysPath, kRemovalPath))};
}

}  // namespace weft::ufm
