#pragma once

#include <string>
#include <vector>

namespace weft::ctl {

using Row = std::vector<std::string>;

/// Prints the rows in aligned columns.
void print_table(const std::vector<Row>& rows);

}  // namespace weft::ctl
