#include "control/commands.hpp"

#include <algorithm>

#include "capture/capture.hpp"
#include "control/order_failures.hpp"
#include "control/orders.hpp"
#include "reports/client_reports.hpp"
#include "reports/doctor.hpp"
#include "reports/exports.hpp"
#include "reports/link_reports.hpp"
#include "reports/traffic.hpp"
#include "web/map_report.hpp"
#include "web/shape.hpp"

namespace weft::control {
namespace {

struct Question {
    std::string_view name;
    Json (*answer)(const Request& request);
};

constexpr std::array kQuestions{
    Question{"status", [](const Request& request) { return status_report(request.status); }},
    Question{"nodes", [](const Request& request) { return nodes_report(request.subnet().fabric()); }},
    Question{"path",
             [](const Request& request) {
                 const std::string from = request.text("from");
                 return path_report(request.subnet(), request.status.settings, from, request.text("to"));
             }},
    Question{"managers", [](const Request& request) { return managers_report(request.status); }},
    Question{"events",
             [](const Request& request) {
                 const auto after = parse_number(request.text_or("after", "0"), 10);
                 if (!after) fail("\"after\" is the number of an event");
                 return events_report(request.status.events.get(), *after);
             }},
    Question{"links", links_report},
    Question{"errors", errors_report},
    Question{"drains", drains_report},
    Question{"groups", groups_report},
    Question{"partitions", partitions_report},
    Question{"doctor", doctor_report},
    Question{"who-uses", users_report},
    Question{"contention", contention_report},
    Question{"export", export_report},
    Question{"map",
             [](const Request& request) { return web::map_report(request.status, request.text_or("known", "")); }},
    Question{"shape", [](const Request& request) { return web::shape_report(request.subnet()); }},
};

struct Command {
    std::string_view name;
    Json (*check)(const Request& request, Order& order);
};

constexpr std::array kCommands{Command{"drain", order_drain}, Command{"undrain", order_undrain},
                               Command{"port", order_port}, Command{"partition", order_partition},
                               Command{"pkey", order_pkey}};

std::string as_line(const char* field, Json value) {
    Json line;
    line[field] = std::move(value);
    return line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// Work that changes no state is only started.
Answer start(void (Manager::*work)(), const Status& status) {
    require_master(status);
    return {"", [work](Manager& manager, const Reply& reply) {
                (manager.*work)();
                reply(as_line("result", {{"started", true}}));
            }};
}

Answer hand_over(Guid heir) {
    return {"", [heir](Manager& manager, const Reply& reply) {
                const auto answer = [reply](const HandoverOutcome& outcome) {
                    if (!outcome.refusal.empty()) return reply(error_answer(outcome.refusal));
                    reply(as_line("result", {{"name", outcome.name}, {"guid", guid_text(outcome.heir)}}));
                };
                manager.hand_over({.heir = heir, .answer = answer});
            }};
}

std::string describe(Json result, bool is_drain, const OrderOutcome& outcome) {
    if (!outcome.refusal.empty()) return error_answer(outcome.refusal);
    if (!outcome.unstored.empty())
        return error_answer(fmt::format("{}: done, but a restart would undo it: {}",
                                        result.at("name").get<std::string>(), outcome.unstored));
    // A forced drain is in force although routes stay.
    result["in_force"] = outcome.is_master && !outcome.is_unfinished && (outcome.failures.empty() || is_drain);
    result["failures"] = outcome.failures;
    result["not_copied_to"] = outcome.not_copied_to;
    return as_line("result", std::move(result));
}

Answer queue_order(const Command& command, const Json& fields) {
    const auto result = std::make_shared<Json>();
    OrderRequest request;
    request.check = [=](const Status& status) {
        Order order;
        *result = command.check({fields, status}, order);
        return order;
    };
    request.find_failures = [=](const Order& order, const Status& status) {
        return find_failures(order, status, *result);
    };
    return {"", [=](Manager& manager, const Reply& reply) {
                OrderRequest submitted = request;
                submitted.answer = [=](const OrderOutcome& outcome) {
                    reply(describe(*result, command.check == order_drain, outcome));
                };
                manager.submit(std::move(submitted));
            }};
}

}  // namespace

Answer answer(std::string_view request, const Status& status) {
    try {
        const Json parsed = Json::parse(request, nullptr, false);
        if (!parsed.is_object()) fail("a request is one line that holds a JSON object");
        const Request asked{parsed, status};
        const std::string name = asked.text("command");
        if (is_read_only(name))
            return {as_line("result", std::ranges::find(kQuestions, name, &Question::name)->answer(asked))};
        if (name == "sweep") return start(&Manager::sweep, status);
        if (name == "reroute") return start(&Manager::reroute, status);
        if (name == "handover") return hand_over(find_heir(asked));
        if (name == "capture") {
            asked.subnet();
            return {as_line("result", make_capture(status))};
        }
        const auto* command = std::ranges::find(kCommands, name, &Command::name);
        if (command == kCommands.end()) fail("unknown command {}", quote(name));
        return queue_order(*command, parsed);
    } catch (const std::exception& error) {
        return {error_answer(error.what())};
    }
}

bool is_read_only(std::string_view command) { return std::ranges::count(kQuestions, command, &Question::name) > 0; }

std::string error_answer(std::string_view cause) { return as_line("error", cause); }

}  // namespace weft::control
