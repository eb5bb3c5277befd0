#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace weft {

/// Small named files that outlive the daemon. Each call may block, and throws an Error that names file and cause.
class Files {
public:
    /// Gets the present content, which is empty if there is none, and returns the new one. It owns what it
    /// uses, since it may be run later.
    using Edit = std::function<std::string(const TextFile&)>;

    virtual ~Files() = default;
    /// An absent file is empty.
    virtual TextFile read(const std::string& name) const = 0;
    /// Tells an empty file from an absent one.
    virtual bool has(const std::string& name) const = 0;
    /// Of all the files, in no order.
    virtual std::vector<std::string> names() const = 0;
    /// All or nothing, and in turn with other instances that share the files.
    virtual void update(const std::string& name, const Edit& edit) = 0;
    /// An absent file is no error.
    virtual void remove(const std::string& name) = 0;
};

/// Files in a directory, which is created when first written to.
class DirectoryFiles final : public Files {
public:
    explicit DirectoryFiles(std::string directory) : directory_(std::move(directory)) {}
    TextFile read(const std::string& name) const override;
    bool has(const std::string& name) const override { return !is_absent(directory_ + "/" + name); }
    std::vector<std::string> names() const override;
    void update(const std::string& name, const Edit& edit) override;
    void remove(const std::string& name) override;

private:
    std::string directory_;
};

}  // namespace weft
