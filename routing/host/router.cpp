#include "routing/host/router.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "routing/host/adaptive_option.hpp"
#include "routing/host/collector.hpp"
#include "routing/host/engine.hpp"
#include "routing/host/history.hpp"
#include "routing/proof/proof.hpp"
#include "routing/repair/multicast_tree.hpp"

namespace weft::routing {
namespace {

constexpr const char* kLastResort = "auto";

/// The options as the ABI has them, with the settings that those point into.
class OptionsView {
public:
    explicit OptionsView(std::shared_ptr<const RouterSettings> settings) : settings_(std::move(settings)) {
        for (const Option& option : settings_->options)
            items_.push_back({option.key.c_str(), option.value.c_str(),
                              option.file_text ? option.file_text->c_str() : nullptr, option.guids.data(),
                              option.guids.size()});
    }
    weft_options abi() const { return {sizeof(weft_options), items_.data(), items_.size()}; }

private:
    std::shared_ptr<const RouterSettings> settings_;
    std::vector<weft_option> items_;
};

/// All that an engine is handed for one routing.
struct RouteCall {
    RouteCall(const std::shared_ptr<const Network>& routed, const Tables* earlier)
        : network(routed),
          previous(earlier ? std::make_unique<const Tables>(*earlier) : nullptr),
          history(*routed, previous.get()),
          collector(routed) {}

    std::shared_ptr<const Network> network;
    std::unique_ptr<const Tables> previous;
    History history;
    Collector collector;
};

/// An engine's work grows with the links times the destinations. The slowest of ours needs a small part of this.
std::chrono::seconds deadline_for(const RouterSettings& settings, const Network& network) {
    constexpr std::size_t kLeastSeconds = 20;
    constexpr std::size_t kStepsPerSecond = 1'000'000;
    if (settings.timeout != 0) return std::chrono::seconds(settings.timeout);
    return std::chrono::seconds(kLeastSeconds + network.links.size() * network.lid_limit / kStepsPerSecond);
}

void check_options(const Engine& engine, const std::shared_ptr<const RouterSettings>& settings) try {
    // It will be passed over, and must not keep other settings from being loaded.
    if (engine.is_hung()) return;
    const auto cause = std::make_shared<std::array<char, 1024>>();
    const auto check = [cause, options = OptionsView(settings)](const weft_engine& entry) {
        const weft_options abi = options.abi();
        return entry.check_options ? entry.check_options(&abi, cause->data(), cause->size() - 1) : 0;
    };
    if (engine.run(check, deadline_for(*settings, Network{})) == 0) return;
    fail("routing engine {} refuses its options: {}", engine.name(),
         cause->front() ? printable(cause->data()) : "no cause given");
} catch (const EngineHangs& error) {
    fail("routing engine {} cannot check its options; {}", engine.name(), error.what());
}

std::uint64_t fingerprint_of(const RouterSettings& settings) {
    Digest digest;
    for (const std::string& word : settings.engines) digest.add(word);
    for (const Option& option : settings.options) {
        if (option.key == kAdaptiveOption) continue;
        digest.add(option.key).add(option.file_text.value_or(option.value)).add(option.guids.size());
        for (const std::uint64_t guid : option.guids) digest.add(guid);
    }
    return digest.add(std::uint64_t{settings.allow_credit_loops}).add(std::uint64_t{settings.dropped_sls}).value();
}

}  // namespace

Router::Router(RouterSettings settings)
    : settings_(std::make_shared<const RouterSettings>(std::move(settings))), fingerprint_(fingerprint_of(*settings_)) {
    const auto load = [&](const std::string& word) {
        engines_.push_back(std::make_shared<const Engine>(word, settings_->directories));
        check_options(*engines_.back(), settings_);
    };
    bool may_fall_back = true;
    for (const std::string& word : settings_->engines) {
        if (lower_case(word) == "no_fallback")
            may_fall_back = false;
        else
            load(word);
    }
    const std::vector<std::string> available = available_engines(settings_->directories);
    if (engines_.empty()) fail("routing_engine names no engine; available: {}", join(available, ", "));
    if (may_fall_back && !find_engine(kLastResort) && std::ranges::binary_search(available, kLastResort))
        load(kLastResort);
}

const Engine* Router::find_engine(const std::string& name) const {
    const auto found = std::ranges::find(engines_, name, &Engine::name);
    return found == engines_.end() ? nullptr : found->get();
}

std::shared_ptr<const Tables> Router::run(const Engine& engine, const std::shared_ptr<const Network>& network,
                                          const Tables* previous) const {
    if (stop_.stop_requested()) throw Cancelled();
    const auto call = std::make_shared<RouteCall>(network, previous);
    const auto route = [call, options = OptionsView(settings_), name = engine.name()](const weft_engine& entry) {
        const weft_fabric fabric = call->network->view();
        const weft_options abi = options.abi();
        return entry.route(&fabric, &abi, call->history.for_engine(name), &call->collector.abi());
    };
    const std::chrono::seconds deadline = has_deadline_ ? deadline_for(*settings_, *network) : std::chrono::years(1);
    const bool routed = network->switches.empty() || engine.run(route, deadline) == 0;
    if (stop_.stop_requested()) throw Cancelled();
    const std::string& explanation = call->collector.explanation();
    if (!routed) throw Error(explanation.empty() ? "it gave no reason" : explanation);
    Tables tables = std::move(call->collector).finish();
    tables.engine = engine.name();
    call->history.share_unchanged_rows(tables);
    conclude(tables, proof::prove(tables, {settings_->dropped_sls}), settings_->allow_credit_loops);
    return std::make_shared<const Tables>(std::move(tables));
}

void Router::conclude(Tables& tables, proof::Proof routes, bool allow_credit_loops) {
    if (routes.fault.empty()) repair::fit_multicast_tree(tables, *routes.evidence);
    proof::certify(tables, std::move(routes), allow_credit_loops);
}

Router Router::cancelled_by(std::stop_token stop) const {
    Router router = *this;
    router.stop_ = std::move(stop);
    return router;
}

Router Router::without_deadline() const {
    Router router = *this;
    router.has_deadline_ = false;
    return router;
}

bool Router::is_reentrant() const { return std::ranges::all_of(engines_, &Engine::is_reentrant); }

bool Router::has_hung_engine() const { return std::ranges::any_of(engines_, &Engine::is_hung); }

Outcome Router::route(const std::shared_ptr<const Network>& network, const Tables* previous) const {
    return route(network, previous, engines_.size());
}

Outcome Router::route(const std::shared_ptr<const Network>& network, const Tables* previous, std::size_t count) const {
    const auto start = std::chrono::steady_clock::now();
    Outcome outcome;
    for (const auto& engine : std::span(engines_).first(count)) {
        try {
            outcome.tables = run(*engine, network, previous);
            break;
        } catch (const EngineHangs& error) {
            outcome.passed_over.push_back({engine->name(), error.what(), true});
        } catch (const Error& refusal) {
            outcome.passed_over.push_back({engine->name(), refusal.what()});
        }
    }
    outcome.routing_time = std::chrono::steady_clock::now() - start;
    return outcome;
}

std::string built_in_engine_directory() {
    return (std::filesystem::read_symlink("/proc/self/exe").parent_path() / WEFT_PLUGINS_FROM_BIN).lexically_normal();
}

}  // namespace weft::routing
