#include "control/commands.hpp"

#include <algorithm>

#include "capture/capture.hpp"
#include "control/order_failures.hpp"
#include "control/order_record.hpp"
#include "control/orders.hpp"
#include "reports/client_reports.hpp"
#include "reports/doctor.hpp"
#include "reports/event_reports.hpp"
#include "reports/exports.hpp"
#include "reports/hardware_reports.hpp"
#include "reports/job_reports.hpp"
#include "reports/link_reports.hpp"
#include "reports/past_links.hpp"
#include "reports/past_status.hpp"
#include "reports/traffic.hpp"
#include "web/map_report.hpp"
#include "web/shape.hpp"

namespace weft::control {
namespace {

/// What a report has to do with the history, apart from "at".
enum class Past {
    nothing,
    /// It may look something up.
    lookup,
    /// It is about a period if it is given one.
    optional_period,
    period,
    /// The history does not keep what it shows, so it takes no "at".
    not_kept,
};

struct Question {
    std::string_view name;
    Json (*answer)(const Request& request);
    Past past = Past::nothing;

    bool is_about_period(const Json& fields) const {
        const bool has_period = fields.contains("since") || fields.contains("until");
        return past == Past::period || (past == Past::optional_period && has_period);
    }
};

constexpr std::array kQuestions{
    Question{"status", [](const Request& request) { return status_report(request.status); }},
    Question{"nodes", [](const Request& request) { return nodes_report(request.subnet().fabric()); }},
    Question{"path",
             [](const Request& request) {
                 const std::string from = request.text("from");
                 // A master without tables may have no switch, or the routes that it found.
                 const bool is_master = request.status.state == SmState::master;
                 return path_report(is_master ? request.subnet() : request.routed_subnet(), request.status.settings,
                                    from, request.text("to"));
             }},
    Question{"managers", [](const Request& request) { return managers_report(request.status); }},
    Question{"events", events_report, Past::period},
    Question{"history", history_report, Past::period},
    Question{"link-history", link_history_report, Past::period},
    Question{
        "links",
        [](const Request& request) { return (request.has_period() ? links_in_period_report : links_report)(request); },
        Past::optional_period},
    Question{"errors",
             [](const Request& request) {
                 return (request.has_period() ? errors_in_period_report : errors_report)(request);
             },
             Past::optional_period},
    Question{"drains", drains_report},
    Question{"groups", groups_report, Past::not_kept},
    Question{"partitions", partitions_report, Past::not_kept},
    Question{"doctor", doctor_report},
    Question{"who-uses", last_users_report, Past::lookup},
    Question{"contention", contention_report},
    Question{"jobs", jobs_report, Past::optional_period},
    Question{"job", job_report, Past::lookup},
    Question{"missing", missing_report},
    Question{"export", export_report},
    Question{"map",
             [](const Request& request) { return web::map_report(request.status, request.text_or("known", "")); }},
    Question{"shape",
             [](const Request& request) { return web::shape_report(request.subnet(), request.status.hardware.get()); }},
};

struct Command {
    std::string_view name;
    Json (*check)(const Request& request, Order& order);
};

constexpr std::array kCommands{Command{"drain", order_drain},         Command{"undrain", order_undrain},
                               Command{"port", order_port},           Command{"partition", order_partition},
                               Command{"pkey", order_pkey},           Command{"forget", order_forget},
                               Command{"job-start", order_job_start}, Command{"job-end", order_job_end}};

Json with_field(const char* field, Json value) {
    Json answer;
    answer[field] = std::move(value);
    return answer;
}

std::string as_line(const Json& answer) { return answer.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

/// For a period, "at" is the latest that it may end.
Json report_up_to(const Question& question, const Request& request, WallTime moment) {
    Json fields = Json::object();
    for (const auto& [name, value] : request.fields.items())
        if (value.is_primitive()) fields[name] = value;
    fields["until"] = in_seconds(std::min(request.period().until, moment));
    return question.answer({fields, request.status});
}

Json report_at(const Question& question, const Request& request, WallTime moment) {
    const Status status = status_at(request, moment);
    const bool shows_partitions = question.name == "export" && request.text_or("format", "") == "partitions";
    if (status.is_past && (question.past == Past::not_kept || shows_partitions))
        fail("the history does not keep partitions or multicast groups; see weftctl events for their changes");
    Json result = question.answer({request.fields, status});
    result["recorded"] = in_seconds(status.time);
    result["in_gap"] = std::ranges::count(status.problems, FindingCode("not_recorded"), &Problem::code) > 0;
    return result;
}

Json report(const Question& question, const Request& request) {
    const std::optional<WallTime> moment = request.moment("at");
    if (!moment) return question.answer(request);
    Json result = (question.is_about_period(request.fields) ? report_up_to : report_at)(question, request, *moment);
    result["at"] = in_seconds(*moment);
    return result;
}

/// Takes an answer before it becomes a line.
using Conclude = std::function<void(const Json& answer)>;
using Work = std::function<void(Manager&, const Conclude&)>;

/// Work that changes no state is only started.
Work start(void (Manager::*work)(), const Status& status) {
    require_master(status);
    return [work](Manager& manager, const Conclude& conclude) {
        conclude(with_field("result", {{"started", true}}));
        (manager.*work)();
    };
}

Work hand_over(Guid heir) {
    return [heir](Manager& manager, const Conclude& conclude) {
        const auto answer = [conclude](const HandoverOutcome& outcome) {
            if (!outcome.refusal.empty()) return conclude(with_field("error", outcome.refusal));
            conclude(with_field("result", {{"name", outcome.name}, {"guid", guid_text(outcome.heir)}}));
        };
        manager.hand_over({.heir = heir, .answer = answer});
    };
}

Json describe(Json result, bool is_drain, const OrderOutcome& outcome) {
    if (!outcome.refusal.empty()) return with_field("error", outcome.refusal);
    if (!outcome.unstored.empty())
        return {{"error", fmt::format("{}: done, but a restart would undo it: {}", result.value("name", "the order"),
                                      outcome.unstored)},
                {"unstored", true}};
    // A forced drain is in force although routes stay.
    result["in_force"] = outcome.is_master && !outcome.is_unfinished && (outcome.failures.empty() || is_drain);
    result["failures"] = outcome.failures;
    result["not_copied_to"] = outcome.not_copied_to;
    return with_field("result", std::move(result));
}

Work queue_order(const Command& command, const Json& fields) {
    const auto result = std::make_shared<Json>();
    OrderRequest request;
    request.check = [=](const Status& status) {
        Order order;
        *result = command.check({fields, status}, order);
        return order;
    };
    request.is_about_job = command.check == order_job_start || command.check == order_job_end;
    request.find_failures = [=](const Order& order, const Status& status) {
        return find_failures(order, status, *result);
    };
    return [=](Manager& manager, const Conclude& conclude) {
        OrderRequest submitted = request;
        submitted.answer = [=](const OrderOutcome& outcome) {
            conclude(describe(*result, command.check == order_drain, outcome));
        };
        manager.submit(std::move(submitted));
    };
}

bool is_order(std::string_view name) {
    return name == "sweep" || name == "reroute" || name == "handover" ||
           std::ranges::count(kCommands, name, &Command::name) > 0;
}

/// Throws an Error to refuse the order.
Work work_for(const Request& request) {
    const std::string name = request.text("command");
    if (request.fields.contains("at")) fail("{} is an order, which cannot be given at another time", name);
    if (name == "sweep") return start(&Manager::sweep, request.status);
    if (name == "reroute") return start(&Manager::reroute, request.status);
    if (name == "handover") return hand_over(find_heir(request));
    return queue_order(*std::ranges::find(kCommands, name, &Command::name), request.fields);
}

Answer take_order(const Request& request, Caller caller) {
    Answer answer;
    Work work;
    try {
        work = work_for(request);
    } catch (const Error& error) {
        const Json refusal = with_field("error", error.what());
        answer.line = as_line(refusal);
        work = [refusal](Manager& /*manager*/, const Conclude& conclude) { conclude(refusal); };
    }
    answer.work = [work, record = OrderRecord(request, std::move(caller))](Manager& manager, const Reply& reply) {
        work(manager, [&manager, record, reply](const Json& outcome) {
            manager.record(record.event_for(outcome));
            reply(as_line(outcome));
        });
    };
    return answer;
}

}  // namespace

ParsedRequest::ParsedRequest(std::string_view line)
    : fields_(std::make_shared<const Json>(Json::parse(line, nullptr, false))) {}

Answer ParsedRequest::answer(const Status& status, const std::function<Caller()>& caller) const {
    try {
        const Json& parsed = *fields_;
        if (!parsed.is_object()) fail("a request is one line that holds a JSON object");
        const Request asked{parsed, status};
        const std::string name = asked.text("command");
        if (is_order(name)) return take_order(asked, caller ? caller() : Caller{});
        if (is_read_only(name))
            return {
                as_line(with_field("result", report(*std::ranges::find(kQuestions, name, &Question::name), asked)))};
        if (name != "capture") fail("unknown command {}", quote(name));
        if (parsed.contains("at")) fail("only the present can be captured");
        asked.subnet();
        return {as_line(with_field("result", make_capture(status)))};
    } catch (const std::exception& error) {
        return {error_answer(error.what())};
    }
}

bool ParsedRequest::may_read_history() const {
    const Json& parsed = *fields_;
    if (!parsed.contains("command") || !parsed["command"].is_string()) return false;
    const auto* question = std::ranges::find(kQuestions, parsed["command"].get<std::string>(), &Question::name);
    return question != kQuestions.end() &&
           (parsed.contains("at") || question->past == Past::lookup || question->is_about_period(parsed));
}

Answer answer(std::string_view request, const Status& status, const std::function<Caller()>& caller) {
    return ParsedRequest(request).answer(status, caller);
}

bool is_read_only(std::string_view command) { return std::ranges::count(kQuestions, command, &Question::name) > 0; }

std::string error_answer(std::string_view cause) { return as_line(with_field("error", cause)); }

}  // namespace weft::control
