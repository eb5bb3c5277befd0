// OpenSM's hints for the engines that choose among equal paths. None of them adds a path to those of the engine.
#pragma once

#include <optional>

#include "base/text.hpp"
#include "routing/sdk/engine_api.hpp"
#include "routing/sdk/next_hops.hpp"

namespace weft::routing {

/// One line of a hint file.
struct HintLine {
    std::uint64_t guid = 0;
    std::vector<std::uint64_t> numbers;
};

/// The file that `key` names, if any.
std::optional<TextFile> file_of(const Options& options, std::string_view key);
/// Empty if `key` is not set. Throws an Error with file, line and cause.
std::vector<HintLine> read_hints(const Options& options, std::string_view key);
/// Reads them all.
void check_hints(const Options& options);

/// `rule`, narrowed by `hop_weights_file` and `port_prof_ignore_file`, and with its candidates in the order of
/// `port_search_ordering_file`, `scatter_ports` and `port_shifting`. Among equally loaded links the first is taken.
NextHopRule follow_hints(const Graph& graph, const Options& options, NextHopRule rule);

/// The same roots, with `ids_guid_file` deciding which of two switches at one level is the higher.
Orientation follow_ids(const Options& options, Orientation orientation);

/// Whether a file says which paths to prefer, or in which order to route hosts. Only an engine can follow those.
bool steers_routes(const Options& options);

bool is_switched_on(const Options& options, std::string_view key);

}  // namespace weft::routing
