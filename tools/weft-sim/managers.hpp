// The subnet managers of a simulation: at most one on a node, each with a folder for its state and log.
#pragma once

#include "model/fabric.hpp"
#include "tools/weft-sim/programs.hpp"

namespace weft::sim {

class Managers {
public:
    Managers(const Fabric& fabric, std::filesystem::path directory);

    /// `words` are a program that takes OpenSM's -f and -F, and its further arguments.
    void start(NodeId node, const Words& words, const std::string& working_directory = {});
    /// `then` is called when it has exited.
    void stop(NodeId node, int signal, Action then);
    void stop_all(int signal);
    /// Takes note of a child's end. If a manager has ended unasked, returns what to tell the user.
    std::optional<std::string> reaped(pid_t pid, int wait_status);

    bool any_running() const;
    /// That of the node's own manager, else of the first that is running.
    std::string cache_directory(NodeId node) const;
    /// A line for each.
    std::string listing() const;
    /// The last lines that the running managers have logged.
    std::string last_words() const;

private:
    struct Entry {
        NodeId node;
        std::filesystem::path folder;
        std::string program;
        pid_t pid = 0;
        bool is_stopping = false;
        std::vector<Action> on_exit;
    };

    Entry* find(NodeId node);

    const Fabric& fabric_;
    std::filesystem::path directory_;
    std::vector<Entry> entries_;
};

}  // namespace weft::sim
