#include "config/configuration.hpp"

#include <algorithm>
#include <filesystem>

#include "config/adaptive_routing.hpp"
#include "config/engines.hpp"
#include "config/policy_files.hpp"
#include "config/readers.hpp"
#include "config/sound_lines.hpp"
#include "config/values.hpp"
#include "topology/topology.hpp"

namespace weft::config {
namespace {

constexpr std::size_t kFileLimit = kMebibyte;

bool is_yaml(const TextFile& file) {
    if (names_yaml(file.name)) return true;
    const std::vector<Line> lines = file.lines_without_comments();
    if (lines.empty()) return false;
    const std::string_view word = split(lines.front().text).front();
    return word == "---" || (word.ends_with(':') && find_option(word.substr(0, word.size() - 1)));
}

void read_file(const std::string& path, Given& given) {
    const TextFile file = read_text_file(path, kFileLimit);
    Assignments in_yaml;
    TextFile opensm_lines = file;
    if (is_yaml(file)) {
        in_yaml = read_weft_yaml(file, given.warnings);
        const Assignment* kept = last_assignment(in_yaml, kForeignKeys);
        opensm_lines = {fmt::format("{}: {}", path, kForeignKeys), kept ? kept->value : ""};
    }
    given.assignments = read_opensm_conf(opensm_lines, given.warnings);
    given.assignments.insert(given.assignments.end(), in_yaml.begin(), in_yaml.end());
    given.foreign_lines = foreign_lines(opensm_lines);
}

/// A copy of the sample, with every line still a comment, must not hide the site's opensm.conf.
std::optional<std::string> first_written(const std::vector<std::string>& search) {
    std::optional<std::string> blank;
    for (const std::string& path : search) {
        if (is_absent(path)) continue;
        if (!read_text_file(path, kFileLimit).lines_without_comments().empty()) return path;
        if (!blank) blank = path;
    }
    return blank;
}

/// A site's file names the real port, log and dump files, and a trial must touch none of them.
void keep_trial_apart(const CommandLine& line, Assignments& from_file) {
    const std::string flag = line.simulate ? "--simulate" : "--dry-run";
    std::erase_if(from_file, [&](const Assignment& assignment) {
        const std::string& key = assignment.option->key;
        return key == "daemon" || key == "console" || key == "dump_files_dir" || (line.simulate && key == "guid");
    });
    from_file.push_back({find_option("log_file"), "stdout", Source::flag, flag});
}

/// Red Hat's OpenSM keeps them in /etc/rdma, and to overlook them there would open the fabric up.
void find_policy_files(const std::vector<std::string>& search, const Assignments& assignments, Settings& settings) {
    for (const auto& [key, path] : {std::pair{"partition_config_file", &settings.partition_config_file},
                                    {"qos_policy_file", &settings.qos_policy_file},
                                    {"prefix_routes_file", &settings.prefix_routes_file}}) {
        if (last_assignment(assignments, key)) continue;
        for (const std::string& file : search) {
            const std::string beside =
                std::filesystem::path(file).replace_filename(std::filesystem::path(*path).filename());
            if (is_absent(*path) && !is_absent(beside)) *path = beside;
        }
    }
}

void apply(const Assignment& assignment, Settings& settings, Warnings& warnings) {
    const Value& value = assignment.option->value;
    const std::optional<StandIn> stand_in = assignment.stand_in();
    if (stand_in && !stand_in->remark.empty()) warnings.push_back(assignment.message(stand_in->remark));
    try {
        if (value.set) value.set(settings, stand_in ? stand_in->text : assignment.value);
    } catch (const Error& error) {
        throw Error(assignment.message(error.what() + assignment.excerpt));
    }
}

bool asks_for_nothing(const Assignment& assignment) {
    const std::string& given = assignment.value;
    return given.empty() || std::ranges::any_of(split(assignment.option->value.idle_values, "|"), [&](auto idle) {
               if (const auto number = parse_number(idle)) return number == parse_number(given);
               if (const auto truth = parse_boolean(idle)) return truth == parse_boolean(given);
               return lower_case(idle) == lower_case(given);
           });
}

/// The warnings show no value, since some of these are keys.
void warn_of_missing_features(const Assignments& assignments, Warnings& warnings) {
    for (const Option& option : option_table()) {
        const Assignment* given = last_assignment(assignments, option.key);
        const std::string instead = option.help.empty() ? " and has no effect" : fmt::format("; {}", option.help);
        if (option.value.support == Support::not_implemented && given && !asks_for_nothing(*given))
            warnings.push_back(given->message("this is not implemented" + instead));
    }
}

void check_qos(const Assignments& assignments, const Settings& settings, Warnings& warnings) {
    const Settings defaults;
    for (const Option& option : option_table()) {
        if (!option.key.starts_with("qos_") || !option.value.show || option.key == "qos_policy_file") continue;
        const std::string value = option.value.show(settings);
        if (value == option.value.show(defaults)) continue;
        const Assignment& origin = *last_assignment(assignments, option.key);
        if (!settings.qos) {
            warnings.push_back(origin.message("the qos_ keys have no effect until qos is TRUE, or with -Q"));
            return;
        }
        if (!option.key.ends_with("sl2vl")) continue;
        for (const unsigned sl : {0U, settings.sm_sl})
            if (parse_sl2vl(value)[sl] == 15)
                throw Error(origin.message(fmt::format(
                    "VL15 would drop all traffic on SL {}, which the subnet cannot do without; give it a data VL",
                    sl)));
    }
}

void check_m_key_seed(const Assignments& assignments, const Settings& settings, Warnings& warnings) {
    if (!settings.m_key_per_port) return;
    const Assignment& origin = *last_assignment(assignments, "m_key_per_port");
    if (settings.m_key == 0)
        throw Error(origin.message("the seed is m_key, which is 0; give all managers the same random 64-bit m_key"));
    if (settings.m_key_protection_level < 2) return;
    warnings.push_back(origin.message(
        settings.m_key_lease_period == 0
            ? "using m_key_protection_level 1, since at a higher one a port hides the GUID from which its key follows; "
              "a higher one needs an m_key_lease_period"
            : "from m_key_protection_level 2 on, a port hides the GUID from which its key follows; give each new "
              "standby the master's guid2mkey and neighbors before it starts"));
}

void check_virtual_ports(const Assignments& assignments, const Settings& settings, Warnings& warnings) {
    const Assignment* origin = last_assignment(assignments, "virt_enabled");
    if (!origin || origin->value.empty()) return;
    if (settings.virt_enabled == 2 && !settings.virtual_ports)
        warnings.push_back(origin->message("virtual ports are not set up until virtual_ports is TRUE"));
    if (settings.virt_enabled == 0 && settings.virtual_ports)
        warnings.push_back(
            origin->message("0 leaves virtual ports alone, although virtual_ports is TRUE; 2 sets them up"));
}

void keep_until_restart(const Settings& running, Configuration& fresh) {
    for (const Option& option : option_table()) {
        if (option.applies != Applies::at_restart) continue;
        const std::string old_value = option.value.show(running);
        if (option.value.show(fresh.settings) == old_value) continue;
        fresh.warnings.push_back(fmt::format("{} only changes at a restart; it stays {}", option.key, old_value));
        option.value.set(fresh.settings, old_value);
    }
}

/// Names are only for show, so no flaw in the map stops anything. Nor does it cost a running manager a name.
void load_node_names(Given& given, const Settings* running) {
    constexpr std::size_t kNameMapLimit = 16 * kMebibyte;
    const std::string& path = given.settings.node_name_map_name;
    if (path.empty()) return;
    std::unordered_map<Guid, std::string> names;
    bool is_whole = false;
    try {
        const SoundLines sound = sound_lines(read_text_file(path, kNameMapLimit), given.warnings, flaw_in_name_map);
        names = read_node_names(sound.file);
        is_whole = !sound.had_flaws && !names.empty();
    } catch (const Error& error) {
        const std::string cause = is_absent(path) ? path + " does not exist" : error.what();
        given.warnings.push_back(last_assignment(given.assignments, "node_name_map_name")->message(cause));
    }
    if (!is_whole && running && running->node_names)
        names.insert(running->node_names->begin(), running->node_names->end());
    given.settings.node_names = std::make_shared<const decltype(names)>(std::move(names));
}

/// It only serves `doctor`, so a bad file stops nothing, and a running manager keeps what it has read from that path.
void load_expected_fabric(Given& given, const Settings* running) {
    Settings& settings = given.settings;
    if (settings.expected_topology.empty()) return;
    try {
        settings.expected_fabric =
            std::make_shared<const Fabric>(load_topology(settings.expected_topology, given.warnings));
    } catch (const Error& error) {
        if (running && running->expected_topology == settings.expected_topology)
            settings.expected_fabric = running->expected_fabric;
        const char* outcome = settings.expected_fabric ? "the cabling that was read before stays expected"
                                                       : "doctor does not compare the cabling";
        const Assignment& origin = *last_assignment(given.assignments, "expected_topology");
        given.warnings.push_back(origin.message(fmt::format("{}; {}", error.what(), outcome)));
    }
}

Configuration merge(const CommandLine& line, const std::vector<std::string>& search, const Settings* running) {
    Given given = load_given(line, search);
    complete_routing(given.settings, given.assignments, running, given.warnings);
    complete_policy(given.settings, given.assignments, running, given.warnings);
    load_node_names(given, running);
    load_expected_fabric(given, running);
    Settings& settings = given.settings;
    settings.long_transaction_timeout = std::max(settings.long_transaction_timeout, settings.transaction_timeout);
    return {std::move(settings), std::move(given.file), std::move(given.warnings), given.may_use_adaptive_routing};
}

}  // namespace

std::vector<std::string> default_files() {
    return {"/etc/weft/weft.yaml", "/etc/opensm/opensm.conf", "/etc/rdma/opensm.conf"};
}

Given load_given(const CommandLine& line, const std::vector<std::string>& search) {
    Given given{{{}, line.config_file ? line.config_file : first_written(search)}};
    if (given.file) read_file(*given.file, given);
    Assignments& assignments = given.assignments;
    if (line.simulate || line.dry_run) keep_trial_apart(line, assignments);
    assignments.insert(assignments.end(), line.assignments.begin(), line.assignments.end());

    Settings& settings = given.settings;
    find_policy_files(search, assignments, settings);
    for (const Assignment& assignment : assignments) apply(assignment, settings, given.warnings);
    for (unsigned i = 0; i < line.verbosity; ++i) settings.log_flags = (settings.log_flags * 2 + 1) & 0xff;
    check_qos(assignments, settings, given.warnings);
    check_m_key_seed(assignments, settings, given.warnings);
    check_virtual_ports(assignments, settings, given.warnings);
    warn_of_missing_features(assignments, given.warnings);
    given.may_use_adaptive_routing = may_use_adaptive_routing(settings, assignments, given.foreign_lines);
    return given;
}

Configuration load(const CommandLine& line, const std::vector<std::string>& search) {
    return merge(line, search, nullptr);
}

Configuration reload(const CommandLine& line, const Settings& running, const std::vector<std::string>& search) {
    Configuration fresh = merge(line, search, &running);
    keep_until_restart(running, fresh);
    return fresh;
}

}  // namespace weft::config
