#pragma once

namespace weft {

constexpr const char* kTree = "fat-tree:leaves=4,spines=2,hosts=3";
constexpr const char* kEdrTree = "fat-tree:leaves=4,spines=2,hosts=3,rate=4xEDR";
constexpr const char* kSmallTree = "fat-tree:leaves=8,spines=4,hosts=6";
constexpr const char* kWideTree = "fat-tree:leaves=6,spines=3,hosts=3";

}  // namespace weft
