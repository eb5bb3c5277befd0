// Finding a partition by what the operator typed, and the name and P_Key of a new one.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

/// By name or P_Key. Null if there is none.
const policy::Partition* partition_named(const policy::Partitions& partitions, const std::string& text);
/// "no partition is called 'x'; there are: ..."
std::string no_such_partition(const policy::Partitions& partitions, const std::string& text);

/// Whether `name` looks like a slip of the fingers for `other`: two letters are swapped, or one is wrong, missing or
/// extra. Digits and the last letter do not count, since series of names differ there.
bool is_slip_for(std::string_view name, std::string_view other);

/// Without the full bit. Throws an Error if it is none.
std::uint16_t parse_pkey(const std::string& text);
/// One that no partition has, and that no port may still hold.
std::uint16_t pick_pkey(const Status& status, const std::string& name);

}  // namespace weft::control
