// One function for each attribute and kind of method. Those without a Registry may run on any thread.
#pragma once

#include "sa/query.hpp"
#include "sa/registry.hpp"

namespace weft::sa {

struct Handler {
    Answer (*reads_subnet)(const Query&) = nullptr;
    Answer (*uses_registry)(const Query&, Registry&) = nullptr;

    explicit operator bool() const { return reads_subnet || uses_registry; }
};

/// Empty if the method does not go with the attribute.
Handler handler_for(const Mad& request);
/// Whether the answer may take long, so that it must not hold up the others.
bool is_large(const Mad& request);

Answer class_port_info(const Query& query);
Answer node_records(const Query& query);
Answer port_info_records(const Query& query);

Answer switch_info_records(const Query& query);
Answer link_records(const Query& query);
Answer sm_info_records(const Query& query);
Answer lft_records(const Query& query);
Answer mft_records(const Query& query);
Answer sl2vl_records(const Query& query);
Answer vl_arbitration_records(const Query& query);
Answer pkey_table_records(const Query& query);

Answer path_records(const Query& query);
Answer multicast_path_record(const Query& query, Registry& registry);
Answer multipath_records(const Query& query);

Answer member_records(const Query& query, Registry& registry);
Answer join_group(const Query& query, Registry& registry);
Answer leave_group(const Query& query, Registry& registry);

Answer service_records(const Query& query, Registry& registry);
Answer set_service(const Query& query, Registry& registry);
Answer delete_service(const Query& query, Registry& registry);

Answer guid_info_records(const Query& query);
Answer set_aliases(const Query& query, Registry& registry);
Answer delete_aliases(const Query& query, Registry& registry);
std::array<std::uint8_t, guid_info_record::kSize> make_guid_info_record(const EndPort& port, unsigned block,
                                                                        const Aliases& aliases);

Answer inform_info_records(const Query& query, Registry& registry);
Answer set_inform_info(const Query& query, Registry& registry);
std::array<std::uint8_t, inform_info_record::kSize> make_inform_info_record(const Gid& subscriber, unsigned index,
                                                                            const InformInfo& info);

}  // namespace weft::sa
