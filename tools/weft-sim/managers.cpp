#include "tools/weft-sim/managers.hpp"

#include <csignal>
#include <deque>
#include <fstream>

#include "base/text.hpp"

namespace weft::sim {
namespace {

std::string last_lines(const std::filesystem::path& path) {
    constexpr std::size_t kMostLines = 10;
    std::deque<std::string> lines;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        if (!trim(line).empty()) lines.push_back(printable(line));
        if (lines.size() > kMostLines) lines.pop_front();
    }
    std::string text;
    for (const std::string& line : lines) text += "\n  " + line;
    return text;
}

/// Both managers take long flags with one dash too, and any unique prefix of them.
bool names_configuration(std::string_view word) {
    return word.starts_with("-F") || word.starts_with("--conf") || word.starts_with("-conf");
}

Words manager_command(const Words& words, const std::filesystem::path& folder) {
    Words command{prefer_sibling(words.at(0)), "-f", folder / "manager.log"};
    // The host's own configuration is for the host's own fabric.
    if (std::ranges::none_of(words, names_configuration)) {
        const std::ofstream empty(folder / "empty.conf");
        command.insert(command.end(), {"-F", folder / "empty.conf"});
    }
    // OpenSM would otherwise hold its log back, and write its dumps wherever a site's configuration says.
    if (std::filesystem::path(words[0]).filename() == "opensm")
        command.insert(command.end(), {"-d2", "--dump_files_dir", folder});
    command.insert(command.end(), words.begin() + 1, words.end());
    return command;
}

}  // namespace

Managers::Managers(const Fabric& fabric, std::filesystem::path directory)
    : fabric_(fabric), directory_(std::move(directory)) {}

Managers::Entry* Managers::find(NodeId node) {
    const auto found = std::ranges::find(entries_, node, &Entry::node);
    return found == entries_.end() ? nullptr : &*found;
}

void Managers::start(NodeId node, const Words& words, const std::string& working_directory) {
    if (!find(node)) entries_.push_back({node, directory_ / fmt::format("manager{}", entries_.size() + 1)});
    Entry& entry = *find(node);
    if (entry.pid != 0) fail("{} is already running on {}", entry.program, fabric_[node].name());
    std::filesystem::create_directories(entry.folder);
    entry.program = words.at(0);
    entry.is_stopping = false;
    entry.pid = spawn({manager_command(words, entry.folder), directory_, guid_text(fabric_[node].guid), entry.folder,
                       entry.folder / "console.log", working_directory});
}

void Managers::stop(NodeId node, int signal, Action then) {
    Entry* entry = find(node);
    if (!entry || entry->pid == 0) fail("no manager is running on {}", fabric_[node].name());
    entry->is_stopping = true;
    entry->on_exit.push_back(std::move(then));
    kill(entry->pid, signal);
}

void Managers::stop_all(int signal) {
    for (const Entry& entry : entries_)
        if (entry.pid != 0) stop(entry.node, signal, [] {});
}

std::optional<std::string> Managers::reaped(pid_t pid, int wait_status) {
    const auto entry = std::ranges::find(entries_, pid, &Entry::pid);
    if (entry == entries_.end()) return std::nullopt;
    entry->pid = 0;
    const auto actions = std::exchange(entry->on_exit, {});
    for (const Action& action : actions) action();
    if (entry->is_stopping) return std::nullopt;
    return fmt::format("{} on {} exited with status {}{}", entry->program, fabric_[entry->node].name(),
                       exit_status_of(wait_status), last_lines(entry->folder / "console.log"));
}

bool Managers::any_running() const {
    return std::ranges::any_of(entries_, [](const Entry& entry) { return entry.pid != 0; });
}

std::string Managers::cache_directory(NodeId node) const {
    auto found = std::ranges::find(entries_, node, &Entry::node);
    if (found == entries_.end())
        found = std::ranges::find_if(entries_, [](const Entry& entry) { return entry.pid != 0; });
    return found == entries_.end() ? directory_ : found->folder;
}

std::string Managers::listing() const {
    std::string text;
    for (const Entry& entry : entries_)
        text += fmt::format("{} on {}: {}, files in {}\n", entry.program, fabric_[entry.node].name(),
                            entry.pid != 0 ? fmt::format("process {}", entry.pid) : "ended", entry.folder.string());
    return text;
}

std::string Managers::last_words() const {
    std::string text;
    for (const Entry& entry : entries_)
        if (entry.pid != 0) text += last_lines(entry.folder / "manager.log");
    return text;
}

}  // namespace weft::sim
