#include "routing/host/router.hpp"

#include <algorithm>
#include <filesystem>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "routing/host/collector.hpp"
#include "routing/host/engine.hpp"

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

/// Earlier tables by today's switch numbers.
class History {
public:
    History(const Network& today, const Tables* earlier) : earlier_(earlier) {
        if (!earlier) return;
        const auto& old_switches = earlier->network->switches;
        for (const weft_switch& node : today.switches) {
            const auto found = std::ranges::lower_bound(old_switches, node.guid, {}, &weft_switch::guid);
            const bool known = found != old_switches.end() && found->guid == node.guid;
            old_numbers_.push_back(known ? found - old_switches.begin() : WEFT_NONE);
            lfts_.push_back(data_of(old_row(earlier->lfts, old_numbers_.size() - 1)));
            path_sls_.push_back(data_of(old_row(earlier->path_sls, old_numbers_.size() - 1)));
        }
        abi_ = {sizeof abi_,          lfts_.data(),        path_sls_.data(), earlier->network->lid_limit,
                earlier->memo.data(), earlier->memo.size()};
    }

    const weft_previous* for_engine(const std::string& name) const {
        return earlier_ && earlier_->engine == name ? &abi_ : nullptr;
    }

    void share_unchanged_rows(Tables& tables) const {
        if (!earlier_) return;
        share_unchanged(tables.lfts, earlier_->lfts);
        share_unchanged(tables.path_sls, earlier_->path_sls);
    }

private:
    static const std::uint8_t* data_of(const Row& row) { return row ? row->data() : nullptr; }

    Row old_row(const std::vector<Row>& rows, std::size_t number) const {
        return old_numbers_[number] < rows.size() ? rows[old_numbers_[number]] : nullptr;
    }

    void share_unchanged(std::vector<Row>& rows, const std::vector<Row>& old_rows) const {
        for (std::size_t number = 0; number < rows.size(); ++number) {
            const Row old = old_row(old_rows, number);
            if (old && rows[number] && *old == *rows[number]) rows[number] = old;
        }
    }

    const Tables* earlier_;
    std::vector<std::size_t> old_numbers_;
    std::vector<const std::uint8_t*> lfts_;
    std::vector<const std::uint8_t*> path_sls_;
    weft_previous abi_{};
};

/// Throws an Error if the engine refuses the network or its result is malformed.
Tables run(const Engine& engine, const std::shared_ptr<const Network>& network, const OptionsView& options,
           const History& history) {
    Collector collector(network);
    const bool routed = network->switches.empty() || engine.route(network->view(), options.abi(),
                                                                  history.for_engine(engine.name()), collector.abi());
    if (!routed) throw Error(collector.explanation().empty() ? "it gave no reason" : collector.explanation());
    Tables tables = std::move(collector).finish();
    tables.engine = engine.name();
    history.share_unchanged_rows(tables);
    return tables;
}

}  // namespace

Router::Router(RouterSettings settings) : settings_(std::move(settings)) {
    const OptionsView options(settings_.options);
    for (const std::string& word : settings_.engines) {
        if (lower_case(word) == "no_fallback") continue;
        engines_.push_back(std::make_shared<const Engine>(word, settings_.directories));
        engines_.back()->check(options.abi());
    }
    if (engines_.empty())
        fail("routing_engine names no engine; available: {}", join(available_engines(settings_.directories), ", "));
}

Outcome Router::route(const std::shared_ptr<const Network>& network, const Tables* previous) const {
    const OptionsView options(settings_.options);
    const History history(*network, previous);
    Outcome outcome;
    for (const auto& engine : engines_) {
        try {
            outcome.tables = std::make_shared<const Tables>(run(*engine, network, options, history));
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
        digest.add(option.key).add(option.value).add(option.file_text.value_or("")).add(option.guids.size());
        for (const std::uint64_t guid : option.guids) digest.add(guid);
    }
    return digest.value();
}

std::string built_in_engine_directory() {
    return (std::filesystem::read_symlink("/proc/self/exe").parent_path() / WEFT_PLUGINS_FROM_BIN).lexically_normal();
}

}  // namespace weft::routing
