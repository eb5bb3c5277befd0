#include "config/policy_files.hpp"

#include <filesystem>

#include "config/readers.hpp"

namespace weft::config {
namespace {

constexpr std::size_t kPolicyFileLimit = 16 * kMebibyte;

class PolicyLoader {
public:
    PolicyLoader(Settings& settings, const Assignments& assignments, const Settings* running, Warnings& warnings)
        : settings_(settings), assignments_(assignments), running_(running), warnings_(warnings) {}

    /// Where nothing defines any, the manager decides: it knows what was in force before a restart.
    void load_partitions() {
        const Assignment* in_yaml = last_assignment(assignments_, "partitions");
        const Assignment* named = last_assignment(assignments_, "partition_config_file");
        const std::string& path = settings_.partition_config_file;
        if (in_yaml) settings_.partitions = in_yaml->partitions;
        if (settings_.partitions && !(named && named->source == Source::flag)) {
            if (named && !path.empty() && path != Settings{}.partition_config_file)
                throw Error(named->message(fmt::format("{} defines partitions too; keep only one", in_yaml->place)));
            if (!is_absent(path))
                warnings_.push_back(in_yaml->message(fmt::format("these are used, and {} is not read", path)));
            return;
        }
        const auto from_file = read_partitions_conf(read("partition_config_file"), warnings_);
        if (from_file && settings_.partitions)
            warnings_.push_back(in_yaml->message(fmt::format("these are not used, as the flag names {}", path)));
        if (from_file) settings_.partitions = from_file;
    }

    void load_qos_policy() {
        const std::string& path = settings_.qos_policy_file;
        if (!settings_.qos) {
            if (const Assignment* origin = chosen("qos_policy_file"))
                warnings_.push_back(origin->message("this has no effect until qos is TRUE, or with -Q"));
            return;
        }
        settings_.qos_policy = read_qos_policy(read("qos_policy_file"), warnings_);
        if (settings_.qos_policy || !running_ || !running_->qos_policy || running_->qos_policy_file != path) return;
        settings_.qos_policy = running_->qos_policy;
        warnings_.push_back(
            path +
            " is missing or empty, so the QoS policy in force stays; to drop it, unset qos_policy_file or restart");
    }

    void load_prefix_routes() {
        const std::string& path = settings_.prefix_routes_file;
        settings_.prefix_routes = read_prefix_routes(read("prefix_routes_file"));
        if (!running_ || running_->prefix_routes.empty() || running_->prefix_routes_file != path || !is_absent(path))
            return;
        settings_.prefix_routes = running_->prefix_routes;
        warnings_.push_back(path + " is missing, so the prefix routes in force stay; to drop them, leave it empty");
    }

    /// A file that is gone is an error: to go on without the secret would trust any host.
    void load_manager_secret() {
        constexpr std::size_t kShortestSecret = 32;
        constexpr std::size_t kLongestSecret = 4096;
        const std::string& path = settings_.manager_secret_file;
        settings_.manager_secret.clear();
        if (path.empty()) return;
        const TextFile file = read_text_file(path, kLongestSecret);
        for (const Line& line : file.lines()) settings_.manager_secret += line.text;
        if (settings_.manager_secret.size() < kShortestSecret)
            fail("{}: a secret needs at least {} characters; make one with 'openssl rand -hex 32'", path,
                 kShortestSecret);
        std::error_code unknown;
        const auto rights = std::filesystem::status(path, unknown).permissions();
        if (!unknown && (rights & std::filesystem::perms::others_read) != std::filesystem::perms::none)
            warnings_.push_back(path + " can be read by every user; chmod 600 it");
    }

private:
    /// Where somebody chose a file for `key`, or null. `opensm -c` writes the stock paths into every configuration.
    const Assignment* chosen(std::string_view key) const {
        const Assignment* origin = last_assignment(assignments_, key);
        if (!origin || origin->value.empty()) return nullptr;
        const std::string stock = origin->option->value.show(Settings{});
        const bool is_stock = origin->source == Source::opensm_file
                                  ? is_stock_path(origin->value, stock.substr(stock.rfind('/') + 1))
                                  : origin->source == Source::yaml_file && origin->value == stock;
        return is_stock ? nullptr : origin;
    }

    /// An absent file is empty.
    TextFile read(std::string_view key) {
        const std::string path = find_option(key)->value.show(settings_);
        // A slip such as a slash after the name must not pass for having no policy.
        if (!is_absent(path) || runs_through_file(path)) return read_text_file(path, kPolicyFileLimit);
        if (const Assignment* origin = chosen(key)) warnings_.push_back(origin->message(path + " does not exist"));
        return {path, {}};
    }

    Settings& settings_;
    const Assignments& assignments_;
    const Settings* running_;
    Warnings& warnings_;
};

}  // namespace

void complete_policy(Settings& settings, const Assignments& assignments, const Settings* running, Warnings& warnings) {
    PolicyLoader loader(settings, assignments, running, warnings);
    loader.load_partitions();
    loader.load_qos_policy();
    loader.load_prefix_routes();
    loader.load_manager_secret();
}

}  // namespace weft::config
