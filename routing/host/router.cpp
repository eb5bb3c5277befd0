#include "routing/host/router.hpp"

#include <algorithm>
#include <filesystem>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "routing/host/collector.hpp"
#include "routing/host/engine.hpp"
#include "routing/host/history.hpp"
#include "routing/proof/proof.hpp"
#include "routing/repair/multicast_tree.hpp"

namespace weft::routing {
namespace {

class OptionsView {
public:
    explicit OptionsView(const std::vector<Option>& options) {
        for (const Option& option : options)
            items_.push_back({option.key.c_str(), option.value.c_str(),
                              option.file_text ? option.file_text->c_str() : nullptr, option.guids.data(),
                              option.guids.size()});
    }
    weft_options abi() const { return {sizeof(weft_options), items_.data(), items_.size()}; }

private:
    std::vector<weft_option> items_;
};

constexpr const char* kLastResort = "auto";

}  // namespace

Router::Router(RouterSettings settings) : settings_(std::move(settings)) {
    const OptionsView options(settings_.options);
    const auto load = [&](const std::string& word) {
        engines_.push_back(std::make_shared<const Engine>(word, settings_.directories));
        engines_.back()->check(options.abi());
    };
    bool may_fall_back = true;
    for (const std::string& word : settings_.engines) {
        if (lower_case(word) == "no_fallback")
            may_fall_back = false;
        else
            load(word);
    }
    const std::vector<std::string> available = available_engines(settings_.directories);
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
    const OptionsView options(settings_.options);
    const History history(*network, previous);
    Collector collector(network);
    const bool routed = network->switches.empty() || engine.route(network->view(), options.abi(),
                                                                  history.for_engine(engine.name()), collector.abi());
    if (!routed) throw Error(collector.explanation().empty() ? "it gave no reason" : collector.explanation());
    Tables tables = std::move(collector).finish();
    tables.engine = engine.name();
    history.share_unchanged_rows(tables);
    conclude(tables, proof::prove(tables, {settings_.dropped_sls}), settings_.allow_credit_loops);
    return std::make_shared<const Tables>(std::move(tables));
}

void Router::conclude(Tables& tables, proof::Proof routes, bool allow_credit_loops) const {
    if (routes.fault.empty()) repair::fit_multicast_tree(tables, *routes.evidence);
    proof::certify(tables, std::move(routes), allow_credit_loops);
    tables.refused_sls = refused_sls(tables);
}

std::uint16_t Router::refused_sls(const Tables& tables) const {
    unsigned refused = 0;
    for (unsigned sl = 0; sl < WEFT_SLS; ++sl)
        if (tables.level(sl) != sl) refused |= 1U << sl;
    return refused & settings_.policy_sls;
}

Outcome Router::route(const std::shared_ptr<const Network>& network, const Tables* previous) const {
    Outcome outcome;
    for (const auto& engine : engines_) {
        try {
            outcome.tables = run(*engine, network, previous);
            break;
        } catch (const Error& refusal) {
            outcome.passed_over.push_back({engine->name(), refusal.what()});
        }
    }
    return outcome;
}

std::uint64_t Router::fingerprint() const {
    Digest digest;
    for (const std::string& word : settings_.engines) digest.add(word);
    for (const Option& option : settings_.options) {
        digest.add(option.key).add(option.file_text.value_or(option.value)).add(option.guids.size());
        for (const std::uint64_t guid : option.guids) digest.add(guid);
    }
    return digest.add(std::uint64_t{settings_.allow_credit_loops}).add(std::uint64_t{settings_.dropped_sls}).value();
}

std::string built_in_engine_directory() {
    return (std::filesystem::read_symlink("/proc/self/exe").parent_path() / WEFT_PLUGINS_FROM_BIN).lexically_normal();
}

}  // namespace weft::routing
