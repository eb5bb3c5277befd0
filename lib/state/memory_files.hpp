#pragma once

#include <map>

#include "state/files.hpp"

namespace weft {

class MemoryFiles : public Files {
public:
    TextFile read(const std::string& name) const override { return {name, files.contains(name) ? files.at(name) : ""}; }
    bool has(const std::string& name) const override { return files.contains(name); }
    void update(const std::string& name, const Edit& edit) override { files[name] = edit(read(name)); }

    std::map<std::string, std::string> files;
};

}  // namespace weft
