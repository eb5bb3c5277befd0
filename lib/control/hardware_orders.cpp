#include "control/orders.hpp"
#include "reports/hardware_reports.hpp"

namespace weft::control {
namespace {

constexpr std::size_t kMostForgetOperands = 1024;
constexpr std::size_t kMostMissingNamed = 8;

/// Finds what an operator means among all that is missing, also behind a switch.
class MissingIndex {
public:
    explicit MissingIndex(const Status& status) : all_(missing_in(status)) {
        for (std::size_t i = 0, listed = all_.size(); i < listed; ++i) {
            for (const Guid guid : std::vector(all_[i].behind)) {
                const SeenNode& node = status.hardware->nodes.at(guid);
                all_.push_back(
                    {node.is_switch() ? Missing::Kind::switch_node : Missing::Kind::host, {guid, 0}, node.name});
            }
        }
        for (const Missing& missing : all_) add(*status.hardware, missing);
    }

    /// A host's name stands for all its adapters, and for the manager on it.
    std::vector<const Missing*> find(std::string_view text) const {
        const std::size_t colon = text.rfind(':');
        const bool has_port = colon != std::string_view::npos && parse_number(text.substr(colon + 1), 10);
        std::string key = lower_case(text);
        if (const auto guid = parse_number(has_port ? text.substr(0, colon) : text); guid && !by_text_.contains(key))
            key = guid_text(*guid) + std::string(has_port ? text.substr(colon) : "");
        if (!by_text_.contains(key)) fail("nothing that is missing is called {}; see weftctl missing", quote(text));
        const std::set<const Missing*>& found = by_text_.at(key);
        std::set<std::pair<Missing::Kind, std::string>> names;
        std::vector<std::string> choices;
        for (const Missing* each : found) {
            names.emplace(each->kind, each->name);
            choices.push_back(fmt::format("{} ({})", each->title(), forget_operand(*each)));
        }
        const auto switches = std::ranges::count(found, Missing::Kind::switch_node, &Missing::kind);
        if (names.size() < found.size() || (switches > 0 && found.size() > 1))
            fail("{} is ambiguous; give one of: {}", quote(text), join_some(choices, kMostMissingNamed));
        return {found.begin(), found.end()};
    }

private:
    static std::array<std::string, 3> spellings(Guid guid, const std::string& name) {
        return {guid_text(guid), lower_case(name), lower_case(name.substr(0, name.find(' ')))};
    }

    void add(const Hardware& hardware, const Missing& missing) {
        const Guid guid = missing.place.first;
        if (missing.kind != Missing::Kind::cable)
            for (const std::string& text : spellings(guid, missing.name)) by_text_[text].insert(&missing);
        if (missing.kind == Missing::Kind::host)
            for (const auto& [number, port] : hardware.nodes.at(guid).ports) by_text_[guid_text(port)].insert(&missing);
        // One cable must not stand for a whole switch.
        if (missing.kind == Missing::Kind::switch_node) return;
        for (const auto& [own, far] : missing.cables)
            for (const Place& end : {own, far})
                for (const std::string& text : spellings(end.first, hardware.nodes.at(end.first).name))
                    by_text_[fmt::format("{}:{}", text, end.second)].insert(&missing);
    }

    std::vector<Missing> all_;
    std::map<std::string, std::set<const Missing*>> by_text_;
};

std::vector<Missing> missing_asked_for(const Request& request) {
    if (request.flag("all")) return missing_in(request.status);
    const Json names = request.fields.value("names", Json());
    if (!names.is_array() || names.empty() || !std::ranges::all_of(names, &Json::is_string))
        fail(R"(the request needs a list of "names", or "all")");
    if (names.size() > kMostForgetOperands) fail("one order may name {} things at most", kMostForgetOperands);
    const MissingIndex index(request.status);
    std::vector<Missing> chosen;
    std::set<Place> places;
    for (const Json& name : names)
        for (const Missing* missing : index.find(name.get<std::string>()))
            if (places.insert(missing->place).second) chosen.push_back(*missing);
    return chosen;
}

}  // namespace

Json order_forget(const Request& request, Order& order) {
    order = {Order::Kind::forget};
    std::vector<std::string> titles;
    Json forgotten = Json::array();
    for (const Missing& missing : missing_asked_for(request)) {
        order.places.push_back(missing.place);
        for (const Guid guid : missing.behind) order.places.emplace_back(guid, 0);
        titles.push_back(missing.title());
        forgotten.push_back({{"kind", weft::word_for(missing.kind)},
                             {"name", missing.name},
                             {"operand", forget_operand(missing)},
                             {"behind", missing.behind.size()}});
    }
    order.subject = titles.empty() ? "nothing" : join_some(titles, kMostMissingNamed);
    return {{"name", order.subject}, {"forgotten", std::move(forgotten)}};
}

}  // namespace weft::control
