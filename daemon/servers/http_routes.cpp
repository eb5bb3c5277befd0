#include "daemon/servers/http_routes.hpp"

#include <arpa/inet.h>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "control/commands.hpp"
#include "web/assets.hpp"
#include "web/metrics.hpp"

namespace weft::http {
namespace {

constexpr std::string_view kApi = "/api/v1/";

using Query = std::map<std::string, std::string>;

std::optional<std::string> percent_decoded(std::string_view text) {
    std::string result;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '%') {
            result += text[i] == '+' ? ' ' : text[i];
            continue;
        }
        const auto byte = i + 2 < text.size() ? parse_number(text.substr(i + 1, 2), 16) : std::nullopt;
        if (!byte) return std::nullopt;
        result += static_cast<char>(*byte);
        i += 2;
    }
    return result;
}

std::optional<Query> parse_query(std::string_view text) {
    Query query;
    for (const std::string_view pair : split(text, "&")) {
        const std::size_t equals = pair.find('=');
        const auto key = percent_decoded(pair.substr(0, equals));
        const auto value = percent_decoded(equals == std::string_view::npos ? "" : pair.substr(equals + 1));
        if (!key || !value) return std::nullopt;
        query[*key] = *value;
    }
    return query;
}

std::string_view path_in(std::string_view target) { return target.substr(0, target.find('?')); }

std::optional<Query> query_in(std::string_view target) {
    return parse_query(target.substr(std::min(path_in(target).size() + 1, target.size())));
}

std::string control_request(std::string_view command, const Query& query) {
    nlohmann::json request(query);
    request["command"] = command;
    // The listener asks for no password.
    request["without_callers"] = true;
    return request.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Reply metrics_reply(const Query& query, const std::function<Status()>& status) {
    const std::map<std::string, web::PortMetrics> choices{
        {"all", web::PortMetrics::all}, {"errors", web::PortMetrics::errors}, {"none", web::PortMetrics::none}};
    const auto choice = choices.find(query.contains("ports") ? query.at("ports") : "all");
    if (choice == choices.end()) return refusal(400, "ports must be all, errors or none");
    return {200, "text/plain; version=0.0.4; charset=utf-8", web::metrics_text(status(), choice->second)};
}

Reply command_reply(std::string_view command, const Query& query, const std::function<Status()>& status) {
    if (!control::is_read_only(command))
        return refusal(404, fmt::format("there is no report {}; changes go through weftctl", quote(command)));
    std::string line = control::answer(control_request(command, query), status()).line;
    const unsigned code = line.starts_with(R"({"error")") ? 400 : 200;
    return {code, kJson, std::move(line)};
}

}  // namespace

bool is_our_host(std::string_view header, std::string_view names) {
    in6_addr ignored{};
    const std::size_t end = header.find(']');
    if (header.starts_with('[') && end != std::string_view::npos)
        return inet_pton(AF_INET6, std::string(header.substr(1, end - 1)).c_str(), &ignored) == 1;
    const std::string name = lower_case(header.substr(0, header.find(':')));
    return name == "localhost" || inet_pton(AF_INET, name.c_str(), &ignored) == 1 ||
           std::ranges::any_of(split(names, ", "), [&](std::string_view ours) { return lower_case(ours) == name; });
}

bool may_read_history(std::string_view target) {
    const std::optional<Query> query = query_in(target);
    return query && target.starts_with(kApi) &&
           control::ParsedRequest(control_request(path_in(target).substr(kApi.size()), *query)).may_read_history();
}

Reply reply_to(std::string_view target, const std::function<Status()>& status) {
    const std::string_view path = path_in(target);
    const std::optional<Query> query = query_in(target);
    if (!query) return refusal(400, "a % in the query must be followed by two hexadecimal digits");
    if (path == "/") return {200, "text/html; charset=utf-8", std::string(web::page_markup())};
    if (path == "/page.css") return {200, "text/css; charset=utf-8", std::string(web::page_style())};
    if (path == "/page.js") return {200, "text/javascript; charset=utf-8", std::string(web::page_script())};
    if (path == "/metrics") return metrics_reply(*query, status);
    if (path.starts_with(kApi)) return command_reply(path.substr(kApi.size()), *query, status);
    return refusal(404, "there is only /, /metrics and /api/v1/REPORT");
}

}  // namespace weft::http
