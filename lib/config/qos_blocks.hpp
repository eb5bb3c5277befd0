// The syntax of qos-policy.conf: blocks from `name` to `end-name`, which hold lines of `field: value`.
#pragma once

#include "base/text.hpp"

namespace weft::config {

struct QosField {
    Line line;
    /// In lower case.
    std::string name;
    std::string value;
};

/// A block that holds fields.
struct QosBlock {
    Line line;
    std::string_view kind;
    std::vector<QosField> fields;
};

/// Throws an Error with the line if a block is unknown, misplaced or not ended.
std::vector<QosBlock> read_qos_blocks(const TextFile& file);

/// The items between commas, without their quotes.
std::vector<std::string> qos_items(const QosField& field);

}  // namespace weft::config
