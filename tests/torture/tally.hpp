#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace weft::torture {

/// How often each kind of fault, order, check and excuse has occurred. Kinds that have not are listed with 0.
using Tally = std::map<std::string, std::uint64_t>;

}  // namespace weft::torture
