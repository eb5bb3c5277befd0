#pragma once

#include <map>

#include "state/files.hpp"

namespace weft {

class MemoryFiles : public Files {
public:
    TextFile read(const std::string& name) const override { return {name, files.contains(name) ? files.at(name) : ""}; }
    bool has(const std::string& name) const override { return files.contains(name); }
    std::vector<std::string> names() const override {
        std::vector<std::string> all;
        all.reserve(files.size());
        for (const auto& [name, text] : files) all.push_back(name);
        return all;
    }
    void update(const std::string& name, const Edit& edit) override { files[name] = edit(read(name)); }
    void remove(const std::string& name) override { files.erase(name); }

    std::map<std::string, std::string> files;
};

}  // namespace weft
