#include "control/order_record.hpp"

#include "model/lookup.hpp"

namespace weft::control {
namespace {

constexpr std::size_t kMostItemsRecorded = 32;
constexpr std::size_t kLongestRecordedText = 2048;
constexpr std::size_t kLongestRecordedId = 256;

std::string shortened(std::string_view text, std::size_t most) {
    return printable(text.substr(0, most)) + (text.size() > most ? "..." : "");
}

/// It does not descend, since a client chooses how deep a request goes.
std::string item_words(const Json& item, bool is_guid) {
    const Json& named = item.is_object() && item.contains("name") ? item["name"] : item;
    if (named.is_string()) return named.get<std::string>();
    if (is_guid && named.is_number_unsigned()) return guid_text(named.get<Guid>());
    return named.is_primitive() ? named.dump() : named.type_name();
}

/// "link=leaf1:3 force=true", without what is empty or off.
std::string recorded_words(const Json& object, const std::set<std::string_view>& left_out) {
    std::vector<std::string> words;
    for (const auto& [name, value] : object.items()) {
        if (left_out.contains(name) || value.is_null() || value == false) continue;
        std::vector<std::string> items;
        if (value.is_array())
            for (const Json& item : value) items.push_back(item_words(item, name == "guids"));
        else
            items.push_back(item_words(value, false));
        const std::string text = join_some(std::move(items), kMostItemsRecorded);
        if (!text.empty()) words.push_back(fmt::format("{}={}", name, text));
    }
    return shortened(join(words, " "), kLongestRecordedText);
}

std::array<Place, 2> ends_named(const Request& request) try {
    const Fabric& fabric = request.subnet().fabric();
    const PortRef port = find_link_or_switch(fabric, request.text(request.fields.contains("link") ? "link" : "node"));
    return {fabric.place(port), peer_place(fabric, port)};
} catch (const Error&) {
    return {};
}

/// A word for scripts, and its cause if it has one.
std::pair<std::string, std::string> order_verdict(const Json& answer) {
    if (answer.contains("error"))
        return {answer.contains("unstored") ? "unstored" : "refused", answer["error"].get<std::string>()};
    const Json& result = answer.at("result");
    if (!result.contains("in_force")) return {result.contains("started") ? "started" : "done", ""};
    const std::string failures = join_some(result.at("failures").get<std::vector<std::string>>(), 2);
    if (!failures.empty()) return {"unfinished", failures};
    return {result["in_force"] == true ? "done" : "stored", ""};
}

}  // namespace

OrderRecord::OrderRecord(const Request& request, Caller caller)
    : caller_(std::move(caller)),
      command_(request.text("command")),
      asked_(recorded_words(request.fields, {"command"})),
      ends_(ends_named(request)) {
    if (command_.starts_with("job-"))
        job_ =
            request.fields.contains("id") ? shortened(item_words(request.fields["id"], false), kLongestRecordedId) : "";
}

Event OrderRecord::event_for(const Json& answer) const {
    const auto [verdict, full_cause] = order_verdict(answer);
    const std::string cause = shortened(full_cause, kLongestRecordedText);
    const std::string outcome = cause.empty() ? verdict : verdict + ": " + cause;
    EventFields fields{{"order", command_}, {"who", caller_.name}, {"result", verdict}};
    if (!cause.empty()) fields.emplace_back("cause", cause);
    if (job_) {
        fields.emplace_back("job", *job_);
        const char* action = command_ == "job-start" ? "start" : "end";
        return {event::kJob, fmt::format("{} of job {}, by {}; {}", action, *job_, caller_.name, outcome), fields};
    }
    std::ranges::copy(caller_.fields, std::back_inserter(fields));
    if (!asked_.empty()) fields.emplace_back("asked", asked_);
    std::string subject;
    if (const auto result = answer.find("result"); result != answer.end() && result->contains("name")) {
        subject = fmt::format(" ({})", shortened(item_words(*result, false), kLongestRecordedText));
        fields.emplace_back("changed", recorded_words(*result, {"in_force", "failures"}));
    }
    return {event::kOrderResult.on(ends_[0], ends_[1]),
            fmt::format("{} ordered {}{}{}{}; {}", caller_.name, command_, asked_.empty() ? "" : " ", asked_, subject,
                        outcome),
            fields};
}

}  // namespace weft::control
