#pragma once

#include <optional>

#include "routing/host/tables.hpp"

namespace weft::routing {

/// See `weft_option`.
struct Option {
    std::string key;
    std::string value;
    std::optional<std::string> file_text;
    std::vector<std::uint64_t> guids;
};

struct RouterSettings {
    /// The words of `routing_engine`: names, or paths of shared objects.
    std::vector<std::string> engines;
    /// Where engines are looked up by name, first to last.
    std::vector<std::string> directories;
    std::vector<Option> options;
};

struct PassedOver {
    std::string engine;
    std::string reason;
};

struct Outcome {
    /// Null if no engine succeeded.
    std::shared_ptr<const Tables> tables;
    std::vector<PassedOver> passed_over;
};

class Engine;

/// The configured engines, tried in order.
class Router {
public:
    /// Loads every engine and lets it check the options. Throws an Error with the cause.
    explicit Router(RouterSettings settings);

    /// Does no I/O, and may run on any thread. `previous` may be null.
    Outcome route(const std::shared_ptr<const Network>& network, const Tables* previous) const;
    /// Changes when the engines, their options or the files behind them do.
    std::uint64_t fingerprint() const;

private:
    RouterSettings settings_;
    std::vector<std::shared_ptr<const Engine>> engines_;
};

/// The folder of Weft's own engines, found from the place of the running program.
std::string built_in_engine_directory();

}  // namespace weft::routing
