// Fits a draft's groups into the tables of the switches, under the numbers that their LIDs already name.
//
// The numbers are all that depends on what is held. A manager that restarts therefore comes to the same groups.
#pragma once

#include "routing/adaptive/group_draft.hpp"

namespace weft::routing {

/// By switch. The other arguments are those of `spread`.
std::vector<GroupRow> number_groups(const Graph& graph, const GroupDraft& draft, const Adaptivity& adaptivity,
                                    const std::unordered_map<std::uint64_t, GroupRow>& held, const Tables* previous);

}  // namespace weft::routing
